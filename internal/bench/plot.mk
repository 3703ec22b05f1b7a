.PHONY: gallery bench-plot

# Redraws the pictures of docs/gallery.md by running that page's own commands.
gallery: build
	rm -rf bin/gallery && mkdir bin/gallery && cp -R testdata bin/gallery/
	cd bin/gallery && sed -n 's|^\$$ tropic |../tropic |p' ../../docs/gallery.md | sh -e >/dev/null
	rm -rf docs/gallery && mkdir docs/gallery
	for picture in $$(sed -n 's|^!\[.*\](gallery/\(.*\))$$|\1|p' docs/gallery.md); do cp bin/gallery/$$picture docs/gallery/; done

# Times a PNG of several hundred thousand regions beside counting them. Needs hyperfine.
# PLOT_NETWORK and PLOT_BOX name another network with two inputs, and its window.
PLOT_NETWORK ?= bin/plot-network.json
PLOT_BOX ?= -4:4

bin/plot-network.json: | build
	bin/tropic random network 2-128-128-128-128-128-128-128-128-1 --weights real -o $@

bench-plot: build $(PLOT_NETWORK)
	bin/tropic plot $(PLOT_NETWORK) --box=$(PLOT_BOX) -o bin/regions.png
	hyperfine -N --warmup 1 --runs 5 \
		"bin/tropic regions $(PLOT_NETWORK) --box=$(PLOT_BOX)" \
		"bin/tropic plot $(PLOT_NETWORK) --box=$(PLOT_BOX) -o bin/regions.png"
