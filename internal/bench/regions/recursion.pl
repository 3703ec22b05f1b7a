# Multiplies out the layer recursion of a network with one output, pruning by a hull after every product.
# A polynomial is a matrix with a row (coefficient, exponents) for each term.
# Prints the numbers of terms of F and G, and the CPU seconds that they took.
use application "polytope";
use JSON;

open my $file, "<", $ARGV[0] or die $!;
my $layers = decode_json(do { local $/; <$file> })->{layers};
my $inputs = @{$layers->[0]{weights}[0]};

sub pruned {
    my ($terms) = @_;
    return $terms if $terms->rows < 2;
    my $points = (ones_vector<Rational>($terms->rows) | $terms) / (-unit_vector<Rational>($inputs + 2, 1));
    my $hull = new Polytope(POINTS => $points);
    return new Matrix($hull->VERTICES->minor(~$hull->FAR_FACE, range_from(1)));
}

sub product {
    my ($f, $g) = @_;
    my $terms = new Matrix(0, $inputs + 1);
    $terms /= $f + repeat_row($_, $f->rows) for @{rows($g)};
    return $f->rows > 1 && $g->rows > 1 ? pruned($terms) : $terms;
}

sub monomial { new Matrix([$_[0] * unit_vector<Rational>($inputs + 1, $_[1])]) }

pruned(new Matrix(unit_matrix<Rational>($inputs + 1)));    # loads the rules before the clock starts
my $start = (times)[0];
my @values = map { [monomial(1, $_), monomial(0, 0)] } 1 .. $inputs;
for my $layer (@$layers) {
    my @next;
    for my $i (0 .. $#{$layer->{bias}}) {
        my ($h, $g) = (monomial($layer->{bias}[$i], 0), monomial(0, 0));
        for my $j (0 .. $#values) {
            my $weight = $layer->{weights}[$i][$j] or next;
            my ($above, $below) = $weight > 0 ? @{$values[$j]} : reverse @{$values[$j]};
            $h = product($h, abs($weight) * $above);
            $g = product($g, abs($weight) * $below);
        }
        push @next, [$layer->{activation} eq "relu" ? pruned(new Matrix($h / $g)) : $h, $g];
    }
    @values = @next;
}
print join(" ", $values[0][0]->rows, $values[0][1]->rows, (times)[0] - $start), "\n";
