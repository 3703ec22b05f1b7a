package onnx

import (
	"fmt"
	"slices"

	"github.com/tropic/tropic/netcompile/model/internal/numeric"
	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/rat"
)

// A veil is a function that is not piecewise linear, laid over a tensor's forms. It is harmless at the end of a
// classifier, where it is dropped, and in a comparison that only picks a branch. Elsewhere its node is refused.
type veil struct {
	kind       veilKind
	node       *nodeProto
	complement *tensor // for 1 − p, the probabilities p
}

type veilKind int

const (
	probability veilKind = iota // a sigmoid or softmax of the forms
	label                       // the class that the forms pick
	condition                   // true where the form is positive, and false where it is negative
	unknown                     // a side output, such as the indices of MaxPool
)

func (v *veil) refusal() error {
	err := errNotLinear
	switch v.kind {
	case probability:
		err = fmt.Errorf("%w, and can be dropped only when it ends the model", err)
	case unknown:
		err = fmt.Errorf("its further outputs are %w", err)
	}
	return &placedError{v.node.String(), err}
}

func (t *tensor) under(v *veil) *tensor {
	u := *t
	u.veil = v
	return &u
}

func isVeiled(t *tensor) bool { return t != nil && t.veil != nil }

func (t *tensor) is(kind veilKind) bool { return t != nil && t.veil != nil && t.veil.kind == kind }

// squash runs Sigmoid, Softmax and LogSoftmax.
func (c *call) squash() (*tensor, error) {
	if c.in[0].isConstant() {
		return c.constantSquash()
	}
	return c.in[0].under(&veil{kind: probability, node: c.node}), nil
}

// classify runs ArgMax.
func (c *call) classify() (*tensor, error) {
	return c.in[0].under(&veil{kind: label, node: c.node}), nil
}

// throughVeil runs a node that has a veiled input. It returns neither a tensor nor an error when the ordinary
// operator gives the right result.
func (c *call) throughVeil() (*tensor, error) {
	at := slices.IndexFunc(c.in, isVeiled)
	t, op := c.in[at], c.node.op
	alone := !slices.ContainsFunc(c.in[at+1:], func(t *tensor) bool { return t != nil && (t.veil != nil || !t.isConstant()) })
	keepsElements := at == 0 && alone && slices.Contains([]string{"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose"}, op)
	switch {
	case t.is(unknown):
	case t.is(label):
		looksUp := at == 1 && c.in[0] != nil && c.in[0].isConstant() && (op == "ArrayFeatureExtractor" || op == "Gather")
		if keepsElements || looksUp || op == "Cast" || op == "LabelEncoder" {
			return t, nil
		}
	case keepsElements || op == "Shape":
		return nil, nil
	case t.is(condition):
		switch {
		case slices.ContainsFunc(c.in[at+1:], isVeiled):
		case op == "Where" && at == 0:
			return nil, nil
		case op == "Cast" && numeric.Element(c.intAttr("to", 0)).IsFloat():
			return t, nil
		case op == "Mul" && len(c.in) == 2 && c.in[1-at] != nil: // a gate, as in z·(z > 0)
			return c.selection(t, c.in[1-at], scalar(rat.Rat{}))
		}
	case at == 0 && alone && t.veil.node.op == "Sigmoid" && (op == "Slice" || op == "Gather"):
		return nil, nil // each probability has a logit of its own
	default:
		if result := c.afterProbability(t, at); result != nil {
			return result, nil
		}
	}
	return nil, t.veil.refusal()
}

// afterProbability runs the nodes with which classifiers dress their probabilities p, and returns nil for others.
func (c *call) afterProbability(p *tensor, at int) *tensor {
	isSigmoid := p.veil.node.op == "Sigmoid"
	switch op := c.node.op; {
	case op == "ZipMap", op == "Cast" && numeric.Element(c.intAttr("to", 0)).IsFloat():
		return p
	case op == "Log" && p.veil.node.op == "Softmax":
		return p.under(&veil{kind: probability, node: &nodeProto{operatorID: operatorID{op: "LogSoftmax"}, name: c.node.name}})
	case op == "ArgMax", op == "Binarizer":
		return p.under(&veil{kind: label, node: p.veil.node})
	case op == "Sub" && isSigmoid && at == 1 && isOne(c.in[0]): // 1 − σ(z) = σ(−z)
		negated := c.mapForms(p, func(_ int, z poly.Affine) poly.Affine { return c.scale(z, rat.Int(-1)) })
		return negated.under(&veil{kind: probability, node: p.veil.node, complement: p})
	case op == "Concat" && len(c.in) == 2 && at == 0 && p.veil.complement != nil && p.veil.complement == c.in[1]:
		return c.in[1] // the two columns of a binary classifier have one logit
	}
	return nil
}

func isOne(t *tensor) bool { return t != nil && len(t.numbers) == 1 && t.numbers[0].Equal(rat.Int(1)) }

// unveil returns the outputs whose forms are shown, and the operator that was dropped from all of them, if any.
// A label or probability is left out when another output shows the same forms.
func (m *machine) unveil(outputs []*tensor) (shown []*tensor, head string, err error) {
	seen := map[*poly.Affine]int{} // veils share the forms that they cover
	for _, t := range outputs {
		if t.is(condition) || t.is(unknown) {
			return nil, "", t.veil.refusal()
		}
		if len(t.forms) > 0 {
			if i, ok := seen[&t.forms[0]]; ok && (t.veil != nil || shown[i].veil != nil) {
				if t.is(probability) || shown[i].veil == nil {
					shown[i] = t
				}
				continue
			}
			seen[&t.forms[0]] = len(shown)
		}
		shown = append(shown, t)
	}
	heads := map[string]bool{}
	for _, t := range shown {
		if head = ""; t.veil != nil {
			head = t.veil.node.op
			subject := "the outputs are"
			if len(shown) > 1 {
				subject = "the outputs that led to it are"
			}
			m.note(fmt.Sprintf("the final %s was dropped, so %s logits", head, subject))
		}
		heads[head] = true
	}
	if len(heads) > 1 {
		head = ""
	}
	return shown, head, nil
}
