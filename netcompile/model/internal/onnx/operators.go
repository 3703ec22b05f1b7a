package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tropic/tropic/rat"
)

// An operator computes a node's outputs with either one or several.
type operator struct {
	inputs    int  // how many are required
	variadic  bool // any further inputs are required too
	sequences bool // an input may be a sequence
	one       func(*call) (*tensor, error)
	several   func(*call) ([]*tensor, error)
}

const mlDomain = "ai.onnx.ml"

func operatorFor(id operatorID) (op operator, known bool) {
	operatorsOnce.Do(fillOperators)
	switch id.domain {
	case "":
		op, known = operators[id.op]
	case mlDomain:
		op, known = operators[mlDomain+"."+id.op]
	}
	return op, known
}

var (
	operators     map[string]operator
	operatorsOnce sync.Once // filling the table at start-up would slow every command
)

func fillOperators() {
	binary := func(f func(m *machine, x, y *tensor) (*tensor, error)) operator {
		return operator{inputs: 2, one: func(c *call) (*tensor, error) {
			x, y := c.operands()
			return f(c.machine, x, y)
		}}
	}
	operators = map[string]operator{
		"Gemm":          {inputs: 2, one: (*call).gemm},
		"MatMul":        {inputs: 2, one: (*call).matMul},
		"Einsum":        {inputs: 1, variadic: true, one: (*call).einsum},
		"Conv":          {inputs: 2, one: (*call).conv},
		"ConvTranspose": {inputs: 2, one: (*call).conv},
		"MaxPool":       {inputs: 1, one: (*call).pool},
		"AveragePool":   {inputs: 1, one: (*call).pool},
		"Resize":        {inputs: 1, one: (*call).resize},
		"Upsample":      {inputs: 1, one: (*call).resize},

		"Add":                binary((*machine).plus),
		"Sub":                binary((*machine).minus),
		"Mul":                binary((*machine).times),
		"Div":                binary((*machine).over),
		"Neg":                {inputs: 1, one: (*call).neg},
		"Sum":                {inputs: 1, variadic: true, one: (*call).sum},
		"Mean":               {inputs: 1, variadic: true, one: (*call).sum},
		"CumSum":             {inputs: 2, one: (*call).cumSum},
		"BatchNormalization": {inputs: 5, one: (*call).batchNormalization},

		"Relu":            {inputs: 1, one: (*call).relu},
		"LeakyRelu":       {inputs: 1, one: (*call).leakyRelu},
		"PRelu":           {inputs: 2, one: (*call).prelu},
		"Abs":             {inputs: 1, one: (*call).abs},
		"Clip":            {inputs: 1, one: (*call).clip},
		"HardSigmoid":     {inputs: 1, one: (*call).hardSigmoid},
		"Shrink":          {inputs: 1, one: (*call).shrink},
		"ThresholdedRelu": {inputs: 1, one: (*call).thresholdedRelu},
		"Max":             {inputs: 1, variadic: true, one: (*call).maximum},
		"Min":             {inputs: 1, variadic: true, one: (*call).minimum},
		"TopK":            {inputs: 1, one: (*call).topK},
		"Where":           {inputs: 3, one: (*call).where},

		"GlobalMaxPool":     {inputs: 1, one: (*call).globalPool},
		"GlobalAveragePool": {inputs: 1, one: (*call).globalPool},

		"Identity":        {inputs: 1, sequences: true, one: (*call).identity},
		"Dropout":         {inputs: 1, one: (*call).dropout},
		"Cast":            {inputs: 1, one: (*call).cast},
		"CastLike":        {inputs: 2, one: (*call).cast},
		"Reshape":         {inputs: 1, one: (*call).reshape},
		"Flatten":         {inputs: 1, one: (*call).flatten},
		"Squeeze":         {inputs: 1, one: (*call).squeeze},
		"Unsqueeze":       {inputs: 1, one: (*call).unsqueeze},
		"Transpose":       {inputs: 1, one: (*call).transpose},
		"Expand":          {inputs: 2, one: (*call).expand},
		"Tile":            {inputs: 2, one: (*call).tile},
		"DepthToSpace":    {inputs: 1, one: (*call).shuffle},
		"SpaceToDepth":    {inputs: 1, one: (*call).shuffle},
		"Concat":          {inputs: 1, variadic: true, one: (*call).concat},
		"Split":           {inputs: 1, several: (*call).split},
		"SplitToSequence": {inputs: 1, one: (*call).splitToSequence},
		"SequenceAt":      {inputs: 2, sequences: true, one: (*call).sequenceAt},
		"Slice":           {inputs: 1, one: (*call).slice},
		"Trilu":           {inputs: 1, one: (*call).trilu},
		"Pad":             {inputs: 1, one: (*call).pad},
		"Gather":          {inputs: 2, one: (*call).gather},
		"GatherElements":  {inputs: 2, one: (*call).gatherElements},
		"GatherND":        {inputs: 2, one: (*call).gatherND},
		"ScatterND":       {inputs: 3, one: (*call).scatterND},
		"If":              {inputs: 1, several: (*call).branch},

		"Constant":         {one: (*call).constant},
		"ConstantOfShape":  {inputs: 1, one: (*call).constantOfShape},
		"Shape":            {inputs: 1, one: (*call).shape},
		"Size":             {inputs: 1, one: (*call).size},
		"Range":            {inputs: 3, variadic: true, one: (*call).arange},
		"DequantizeLinear": {inputs: 2, one: (*call).dequantize},
		"Pow":              {inputs: 2, one: (*call).pow},
		"Mod":              {inputs: 2, one: (*call).mod},
		"Sqrt":             {inputs: 1, one: (*call).sqrt},
		"Reciprocal":       {inputs: 1, one: (*call).reciprocal},
		"Floor":            {inputs: 1, one: exactly(rat.Rat.Floor)},
		"Ceil":             {inputs: 1, one: exactly(rat.Rat.Ceil)},
		"Sign":             {inputs: 1, one: exactly(func(x rat.Rat) rat.Rat { return rat.Int(int64(x.Sign())) })},
		"Not":              {inputs: 1, one: exactly(func(x rat.Rat) rat.Rat { return truth(x.IsZero()) })},
		"Exp":              {inputs: 1, one: roughly(math.Exp)},
		"Log":              {inputs: 1, one: roughly(math.Log)},
		"Tanh":             {inputs: 1, one: roughly(math.Tanh)},
		"Softplus":         {inputs: 1, one: roughly(func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) })},
		"And":              {inputs: 2, one: connective(func(a, b bool) bool { return a && b })},
		"Or":               {inputs: 2, one: connective(func(a, b bool) bool { return a || b })},
		"Xor":              {inputs: 2, one: connective(func(a, b bool) bool { return a != b })},

		"Sigmoid":    {inputs: 1, one: (*call).squash},
		"Softmax":    {inputs: 1, one: (*call).squash},
		"LogSoftmax": {inputs: 1, one: (*call).squash},
		"ArgMax":     {inputs: 1, one: (*call).classify},

		mlDomain + ".Scaler":                {inputs: 1, one: (*call).scaler},
		mlDomain + ".LinearRegressor":       {inputs: 1, one: (*call).linearRegressor},
		mlDomain + ".ArrayFeatureExtractor": {inputs: 2, one: (*call).arrayFeatureExtractor},
		mlDomain + ".ZipMap":                {inputs: 1, one: (*call).identity},
	}
	for name := range strings.FieldsSeq("Max Min Sum Mean L1 Prod SumSquare L2") {
		operators["Reduce"+name] = operator{inputs: 1, one: (*call).reduce}
	}
	for name := range strings.FieldsSeq("Greater GreaterOrEqual Less LessOrEqual Equal") {
		operators[name] = operator{inputs: 2, one: (*call).compare}
	}
}

// curved lists the standard operators that are known not to be piecewise linear.
const curved = `Acos Acosh Asin Asinh Atan Atanh Attention Ceil Celu Cos Cosh Elu Erf Exp Floor GRU Gelu GlobalLpPool
	GroupNormalization HardSwish Hardmax InstanceNormalization LRN LSTM LayerNormalization Log LpNormalization LpPool
	MeanVarianceNormalization Mish Pow RMSNormalization ReduceLogSum ReduceLogSumExp Round Selu Sign Sin Sinh
	Softplus Softsign Sqrt Swish Tan Tanh`

func unsupported(n *nodeProto) error {
	switch {
	case strings.Contains(n.op, "QuantizeLinear") || strings.HasPrefix(n.op, "QLinear") || strings.HasSuffix(n.op, "Integer"):
		return fmt.Errorf("%w: rounding the activations makes a staircase; use the model from before quantisation", errNotLinear)
	case slices.Contains(strings.Fields(curved), n.op):
		return fmt.Errorf("%w, so the model is no tropical rational map; ReLU, leaky ReLU, clip, abs and max are", errNotLinear)
	}
	return errors.New("this operator is not supported; docs/models.md lists those that are")
}
