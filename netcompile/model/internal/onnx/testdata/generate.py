"""Writes graphs.jsonl: small ONNX graphs, each with onnxruntime's outputs or the words that its refusal must have.

Needs numpy, onnx and onnxruntime. A graph is written in ONNX's text syntax, with these short forms:
w[2,3] is a random weight of that shape, {1,2} a list of integers, and #0.5 or #{1,2} a float or a list of floats.
"""
import base64
import json
import re

import numpy as np
import onnx
import onnx.parser
import onnxruntime

ROW, IMAGE, LINE, CUBE = "1,4", "1,2,4,5", "1,2,7", "1,2,3,4"

VALUES = [
    (13, ROW, "y = Gemm(x, w[4,3], w[3])"),
    (13, ROW, "y = Gemm<transB=1, alpha=0.5, beta=-2.0>(x, w[3,4], w[1,3])"),
    (13, "4,1", "t = Reshape(x, {1,4}) y = Gemm<transA=1>(w[1,2], t)"),
    (13, "4", "y = MatMul(x, w[4,3])"),
    (13, "4", "y = MatMul(w[2,3,4], x)"),
    (13, CUBE, "y = MatMul(x, w[2,4,2])"),
    (13, ROW, "h = MatMul(x, w[4,4]) g = MatMul(h, w[4,4]) y = Add(g, h)"),
    (13, CUBE, 'y = Einsum<equation="bijk,kl,j->bli">(x, w[4,2], w[3])'),
    (13, CUBE, 'y = Einsum<equation="...k,lk">(x, w[2,4])'),
    (11, IMAGE, "y = Conv(x, w[3,2,2,3], w[3])"),
    (11, IMAGE, "y = Conv<pads=[1,0,2,1], strides=[2,1], dilations=[1,2]>(x, w[2,2,3,2])"),
    (11, IMAGE, "y = Conv<group=2>(x, w[4,1,2,2], w[4])"),
    (11, IMAGE, 'y = Conv<auto_pad="SAME_UPPER", strides=[2,2]>(x, w[1,2,3,2])'),
    (11, IMAGE, 'y = Conv<auto_pad="SAME_LOWER">(x, w[1,2,2,2])'),
    (11, LINE, 'y = Conv<auto_pad="VALID", strides=[3]>(x, w[2,2,2])'),
    (11, LINE, "y = ConvTranspose<strides=[2], pads=[1,0], output_padding=[1]>(x, w[2,1,3], w[1])"),
    (11, LINE, "y = ConvTranspose<group=2, dilations=[2]>(x, w[2,2,2])"),
    (11, LINE, "y = ConvTranspose<strides=[2], output_shape=[14]>(x, w[2,1,3])"),
    (8, IMAGE, "y = MaxPool<kernel_shape=[2,3], pads=[1,1,1,1], strides=[2,2]>(x)"),
    (12, IMAGE, "y = MaxPool<kernel_shape=[2,2], strides=[2,2], ceil_mode=1>(x)"),
    (12, LINE, "y = MaxPool<kernel_shape=[2], dilations=[3]>(x)"),
    (12, LINE, 'y = MaxPool<kernel_shape=[2], auto_pad="SAME_LOWER">(x)'),
    (11, IMAGE, "y = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1], strides=[2,2]>(x)"),
    (11, IMAGE, "y = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1], count_include_pad=1>(x)"),
    (19, LINE, "y = AveragePool<kernel_shape=[3], strides=[3], pads=[1,0], ceil_mode=1, count_include_pad=1>(x)"),
    (13, IMAGE, "a = GlobalMaxPool(x) b = GlobalAveragePool(x) y = Concat<axis=1>(a, b)"),
    (9, LINE, "y = Upsample(x, #{1,1,2})"),
    (10, LINE, 'y = Resize<mode="linear">(x, #{1,1,2})'),
    (13, LINE, "y = Resize(x, , #{1,1,0.5})"),
    (13, IMAGE, 'y = Resize<mode="linear">(x, , , {1,2,3,7})'),
    (13, LINE, 'y = Resize<mode="linear", coordinate_transformation_mode="align_corners">(x, , #{1,1,0.6})'),
    (13, LINE, 'y = Resize<nearest_mode="ceil", coordinate_transformation_mode="asymmetric">(x, , , {1,2,9})'),
    (13, CUBE, "a = Sub(w[3,1], x) b = Mul(w[2,1,1], a) c = Div(b, #-3) y = Neg(c)"),
    (13, ROW, "r = Relu(x) s = Sum(x, r, w[4]) y = Mean(s, x, r)"),
    (14, CUBE, "c = Constant<value_int=2>() y = CumSum<exclusive=1, reverse=1>(x, c)"),
    (9, LINE, "y = BatchNormalization<epsilon=0.25>(x, w[2], w[2], w[2], #{2,0.75})"),
    (15, ROW, "y = BatchNormalization(x, w[4], w[4], w[4], #{1,2,3,4})"),
    (13, ROW, "y = LeakyRelu(x)"),
    (13, ROW, "y = LeakyRelu<alpha=3.0>(x)"),
    (16, ROW, "y = PRelu(x, #{-2,0,1,2.5})"),
    (9, LINE, "y = PRelu(x, w[2,1])"),
    (13, ROW, "h = MatMul(x, w[4,3]) y = Abs(h)"),
    (7, ROW, "y = Clip<min=-0.5, max=1.0>(x)"),
    (7, ROW, "y = Clip<max=1.0>(x)"),
    (11, ROW, "y = Clip(x, #-0.5)"),
    (13, ROW, "y = Clip(x, , #0.5)"),
    (13, ROW, "y = Clip(x, #1, #-1)"),
    (13, ROW, "y = HardSigmoid<alpha=0.5>(x)"),
    (13, ROW, "y = Shrink<lambd=0.75, bias=0.75>(x)"),
    (13, ROW, "y = ThresholdedRelu<alpha=0.0>(x)"),
    (13, ROW, "n = Neg(x) a = Max(x, n, w[4]) y = Min(#2, a)"),
    (11, LINE, "y, i = TopK(x, {3})"),
    (11, LINE, "y, i = TopK<largest=0, axis=1>(x, {2})"),
    (13, ROW, "c = Greater(x, #0) s = Mul(x, #0.25) y = Where(c, x, s)"),
    (16, ROW, "c = LessOrEqual(x, #1) y = Where(c, x, #1)"),
    (13, ROW, "c = Greater(x, #0) g = Cast<to=1>(c) y = Mul(g, x)"),
    (11, CUBE, "y = ReduceMax<axes=[1,-1]>(x)"),
    (18, CUBE, "y = ReduceMin<keepdims=0>(x, {2})"),
    (11, CUBE, "y = ReduceSum<axes=[2]>(x)"),
    (13, CUBE, "y = ReduceSum<noop_with_empty_axes=1>(x)"),
    (13, CUBE, "y = ReduceMean(x)"),
    (18, CUBE, "y = ReduceL1(x, {-1})"),
    (13, CUBE, "d = Dropout(x) c = Cast<to=11>(d) t = Transpose<perm=[0,3,1,2]>(c) y = Cast<to=1>(t)"),
    (13, CUBE, "r = Reshape(x, {0,-1,2}) t = Transpose(r) y = Flatten<axis=2>(t)"),
    (11, CUBE, "u = Unsqueeze<axes=[-1,1]>(x) s = Squeeze<axes=[1]>(u) y = Add(s, w[4,1])"),
    (13, CUBE, "u = Unsqueeze(x, {2}) s = Squeeze(u) y = Add(s, w[3,1])"),
    (13, ROW, "e = Expand(x, {2,1,1}) y = Tile(e, {1,2,2})"),
    (13, "1,8,1,2", 'a = DepthToSpace<blocksize=2>(x) b = DepthToSpace<blocksize=2, mode="CRD">(x) y = Sub(a, b)'),
    (13, "1,2,2,4", "y = SpaceToDepth<blocksize=2>(x)"),
    (11, LINE, "a, b = Split<axis=2, split=[3,4]>(x) y = Concat<axis=-1>(b, a)"),
    (18, LINE, "a, b = Split<axis=2, num_outputs=2>(x) y = Concat<axis=-1>(b, w[1,2,1], a)"),
    (13, LINE, "c = Constant<value_int=-1>() s = SplitToSequence<axis=2>(x, {2,5}) y = SequenceAt(s, c)"),
    (9, LINE, "y = Slice<starts=[1], ends=[-2], axes=[2]>(x)"),
    (13, LINE, "y = Slice(x, {-1}, {-9223372036854775807}, {2}, {-2})"),
    (14, CUBE, "a = Trilu(x) c = Constant<value_int=-1>() b = Trilu<upper=0>(x, c) y = Sub(a, b)"),
    (7, LINE, "y = Pad<pads=[0,0,1,0,1,2], value=1.5>(x)"),
    (13, LINE, "y = Pad(x, {0,0,-2,0,0,1}, #2)"),
    (13, LINE, 'y = Pad<mode="reflect">(x, {0,0,2,0,0,3})'),
    (18, LINE, 'y = Pad<mode="edge">(x, {2,1}, , {-1})'),
    (19, LINE, 'y = Pad<mode="wrap">(x, {0,0,2,0,0,3})'),
    (13, LINE, "y = Gather<axis=2>(x, {6,-2,0,0})"),
    (13, ROW, "i = Reshape({3,-1,0}, {1,3}) y = GatherElements<axis=1>(x, i)"),
    (13, LINE, "i = Reshape({0,1,0,0}, {2,2}) y = GatherND(x, i)"),
    (16, ROW, 'i = Reshape({0,1,0,3}, {2,2}) v = Reshape(x, {4}) p = Gather(v, {0,2}) y = ScatterND<reduction="add">(x, i, p)'),
    (15, CUBE, "s = Shape<start=2>(x) n = ReduceProd(s) h = Div(n, {5}) m = Mod(n, {7}) k = Add(h, m) f = Cast<to=1>(k) y = Mul(x, f)"),
    (13, ROW, "s = Shape(x) o = ConstantOfShape<value=float[1]{2}>(s) r = Range(#1, #9, #2) p = Pow(r, o) q = Sqrt(p) y = Mul(x, q)"),
    (13, ROW, "e = Exp(w[4]) l = Softplus(w[4]) r = Reciprocal(e) s = Sigmoid(l) k = Add(r, s) y = Mul(x, k)"),
    (13, ROW, "q = Cast<to=3>({-7,3,100,0}) z = Cast<to=3>({1,2,3,4}) k = DequantizeLinear<axis=0>(q, #{0.5,1,2,4}, z) y = Mul(x, k)"),
    (13, ROW, "n = Size(x) c = Equal(n, {4}) y = If<then_branch = a () => (float[1,4] r) { r = Relu(x) }, else_branch = b () => (float[1,4] t) { t = Tanh(x) }>(c)"),
    (13, ROW, "s = ai.onnx.ml.Scaler<offset=[1.0,2.0,3.0,4.0], scale=[0.5,1.0,2.0,4.0]>(x) y = ai.onnx.ml.ArrayFeatureExtractor(s, {3,0})"),
    (13, ROW, "y = ai.onnx.ml.LinearRegressor<coefficients=[1.0,2.0,3.0,4.0,0.5,0.0,-1.0,2.0], intercepts=[1.0,-1.0], targets=2>(x)"),
    (13, ROW, "y = local.Leak<slope=0.5>(x)"),
]

REFUSALS = [
    (13, ROW, "y = Tanh(x)", 'Tanh node "n0": not piecewise linear'),
    (20, ROW, "r = Relu(x) y = Gelu(r)", 'Gelu node "n1": not piecewise linear'),
    (13, ROW, "s = Sigmoid(x) y = MatMul(s, w[4,1])", 'Sigmoid node "n0": not piecewise linear, and can be dropped only'),
    (13, ROW, "s = Softmax(x) y = Gather<axis=1>(s, {0})", 'Softmax node "n0": not piecewise linear'),
    (13, ROW, "y = Mul(x, x)", 'Mul node "n0": not piecewise linear: both factors'),
    (13, ROW, "t = Transpose(x) y = MatMul(x, t)", 'MatMul node "n1": not piecewise linear: both factors'),
    (13, ROW, "y = Div(#1, x)", 'Div node "n0": not piecewise linear: the divisor'),
    (13, ROW, "y = Div(x, #0)", 'Div node "n0": it divides by zero'),
    (13, ROW, "y = Pow(x, #2)", 'Pow node "n0": not piecewise linear'),
    (13, ROW, "i = Cast<to=7>(x) y = Cast<to=1>(i)", 'Cast node "n0": not piecewise linear: it rounds'),
    (13, ROW, "y = ThresholdedRelu(x)", 'ThresholdedRelu node "n0": not piecewise linear and continuous'),
    (13, ROW, "c = Greater(x, #1) y = Where(c, x, #0)", 'Where node "n1": its branches are not seen to agree'),
    (13, ROW, "c = Greater(x, #0) y = Cast<to=1>(c)", 'Greater node "n0": not piecewise linear'),
    (13, ROW, "q = QuantizeLinear(x, #0.5) y = DequantizeLinear(q, #0.5)", 'QuantizeLinear node "n0": not piecewise linear'),
    (17, ROW, "y = LayerNormalization(x, w[4])", 'LayerNormalization node "n0": not piecewise linear'),
    (15, ROW, "y, m, v = BatchNormalization<training_mode=1>(x, w[4], w[4], w[4], #{1,1,1,1})", "call model.eval()"),
    (12, LINE, "p, y = MaxPool<kernel_shape=[2]>(x)", 'MaxPool node "n0": its further outputs'),
    (13, ROW, "y = Det(x)", 'Det node "n0": this operator is not supported'),
    (13, ROW, "y = MatMul(x, w[3,2])", "the shapes [1 4] and [3 2] cannot be multiplied"),
    (13, "1,n", "y = Relu(x)", 'axis 1 of the input "x" has no fixed length'),
    (13, ROW, "y = Relu(absent)", 'no earlier node gives the value "absent"'),
    (13, ROW, "y = local.Forever(x)", "nested more than 32 deep"),
    (13, ROW, "y = Expand(x, {1000000,1000000,1})", "which is the limit"),
    (13, "1,2000000", "y = Relu(x)", "2000000 inputs, and the limit is"),
    (13, ROW, "e = Reshape(x, {1,1,2,2}) y = MaxPool<kernel_shape=[4000,4000], pads=[3999,3999,3999,3999]>(e)", "which is the limit"),
]

FUNCTIONS = {
    "Leak": "Leak<slope>(a) => (b) { b = LeakyRelu<alpha: float = @slope>(a) }",
    "Forever": "Forever(a) => (b) { b = local.Forever(a) }",
}

random = np.random.default_rng(1)


def eighths(shape):
    return (random.integers(-24, 25, shape) / 8).astype(np.float32)


def build(opset, shape, body):
    constants = []

    def constant(match):
        shape, floats, number, ints = match.groups()
        if shape:
            value = eighths(json.loads(f"[{shape}]"))
        elif ints:
            value = np.array(json.loads(f"[{ints}]"), np.int64)
        else:
            value = np.array(json.loads(number or f"[{floats}]"), np.float32)
        constants.append(onnx.numpy_helper.from_array(value, f"k{len(constants)}"))
        return constants[-1].name

    body = re.sub(r"\bw\[([\d,]+)\]|#\{([^}]+)\}|#([-\d.]+)|(?<!\])\{([-\d,]+)\}", constant, body)
    imports = f'opset_import: ["" : {opset}, "ai.onnx.ml" : 1, "local" : 1]'
    functions = "".join(f'<domain: "local", {imports}> {text}' for name, text in FUNCTIONS.items() if name in body)
    model = onnx.parser.parse_model(f"<ir_version: 9, {imports}> g (float[{shape}] x) => (y) {{ {body} }} {functions}")
    model.graph.initializer.extend(constants)
    for i, node in enumerate(model.graph.node):
        node.name = f"n{i}"
    return model.SerializeToString()


onnxruntime.set_default_logger_severity(3)
with open("graphs.jsonl", "w") as file:
    for opset, shape, body, *refusal in VALUES + REFUSALS:
        data = build(opset, shape, body)
        case = {"name": f"opset {opset}, x[{shape}]: {body}", "model": base64.b64encode(data).decode()}
        if refusal:
            case["refusal"] = refusal[0]
        else:
            session = onnxruntime.InferenceSession(data)
            points = [eighths(json.loads(f"[{shape}]")) for _ in range(2)]
            case["points"] = [x.ravel().tolist() for x in points]
            case["outputs"] = [[float(f"{y:.7g}") for y in session.run(None, {"x": x})[0].ravel()] for x in points]
        print(json.dumps(case, separators=(",", ":")), file=file)
