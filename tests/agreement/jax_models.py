#!/usr/bin/env python3
"""Compare the StableHLO hooks with JAX: jax_models.py TOOL DIALECTS

DIALECTS is a folder into which stablehlo and chlo have been imported. What JAX prints for a model
and its gradients must come out of TOOL with the same bytes, and compute the same in XLA after
--cse. The inputs in tests/tablegen/files/stablehlo must be read and printed as jaxlib does it.
"""

import difflib
import pathlib
import subprocess
import sys

import jax
import jax.extend.backend
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.interpreters import mlir
from jaxlib.mlir import ir

FILES = pathlib.Path(__file__).parent.parent / "tablegen/files/stablehlo"
MARKER = "// -----\n"
GENERIC = "--mlir-print-op-generic"
LOCATIONS = ["--mlir-print-debuginfo", "--mlir-print-local-scope"]
SECONDS_PER_RUN = 60
BATCH, LENGTH, HEADS, WIDTH, WORDS, LAYERS = 2, 6, 2, 8, 11, 2
CALLS = """func.func @calls() {
  %0 = stablehlo.custom_call @pure() : () -> tensor<f32>
  %1 = stablehlo.custom_call @loud() {has_side_effect = true} : () -> tensor<f32>
  return
}"""


def cross_entropy(logits, labels):
    return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[..., None], -1).mean()


def normalize(x):
    return (x - x.mean(-1, keepdims=True)) * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5)


def transformer_layer(x, weights):
    projected = (normalize(x) @ weights["attention"]).reshape(BATCH, LENGTH, HEADS, -1)
    queries, keys, values = jnp.split(projected, 3, -1)
    scores = jnp.einsum("bqhd,bkhd->bhqk", queries, keys, precision="highest")
    scores = jnp.where(jnp.tri(LENGTH, dtype=bool), scores, -1e9)
    x += jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), values).reshape(x.shape)
    return x + jax.nn.gelu(normalize(x) @ weights["up"]) @ weights["down"], None


def transformer(weights, tokens):
    """The embedding is a gather, its gradient a scatter, and the stack of layers a loop."""
    x, _ = lax.scan(transformer_layer, weights["embedding"][tokens], weights["layers"])
    logits = normalize(x) @ weights["embedding"].T
    return cross_entropy(logits[:, :-1], tokens[:, 1:]), logits.argmax(-1)


def convolutional(weights, images, labels):
    layouts = ("NHWC", "HWIO", "NHWC")
    x = lax.conv_general_dilated(images, weights["first"], (2, 2), "SAME", None, None, layouts)
    x = lax.reduce_window(jax.nn.relu(x), -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
    x = lax.conv_general_dilated(x, weights["second"], (1, 1), "SAME", None, (2, 2), layouts)
    logits = jnp.tanh(x).mean((1, 2)) @ weights["classes"]
    return cross_entropy(logits, labels), jnp.sort(logits)


def models():
    """Each model with its arguments."""
    random = np.random.default_rng(0)

    def floats(*shape):
        return random.normal(0, 0.3, shape).astype(np.float32)

    def words(*shape):
        return random.integers(WORDS, size=shape, dtype=np.int32)

    layers = {
        "attention": floats(LAYERS, WIDTH, 3 * WIDTH),
        "up": floats(LAYERS, WIDTH, 2 * WIDTH),
        "down": floats(LAYERS, 2 * WIDTH, WIDTH),
    }
    yield transformer, ({"embedding": floats(WORDS, WIDTH), "layers": layers}, words(BATCH, LENGTH))
    kernels = {
        "first": floats(3, 3, 3, 4),
        "second": floats(3, 3, 4, WIDTH),
        "classes": floats(WIDTH, WORDS),
    }
    yield convolutional, (kernels, floats(BATCH, 16, 16, 3), words(BATCH))


def ours(text: str, *flags: str) -> str:
    tool, dialects = sys.argv[1:]
    command = [tool, f"--dialect-path={dialects}", *flags]
    output = subprocess.check_output(command, input=text, text=True, timeout=SECONDS_PER_RUN)
    return output.rstrip("\n")


def theirs(text: str, **options: bool) -> str:
    with mlir.make_ir_context():
        return ir.Module.parse(text).operation.get_asm(**options).rstrip("\n")


def expect_same(what: str, expected: str, found: str):
    if expected != found:
        lines = difflib.unified_diff(expected.split("\n"), found.split("\n"), lineterm="", n=0)
        sys.exit("\n".join([f"error: {what} differs", *list(lines)[:40]]))


def compare_forms(name: str, text: str):
    custom, generic = theirs(text), theirs(text, print_generic_op_form=True)
    expect_same(f"the custom form of {name}", custom, ours(text))
    expect_same(f"the generic form of {name}", generic, ours(text, GENERIC))
    expect_same(f"{name}, read in the custom form,", generic, ours(custom, GENERIC))
    expect_same(f"{name}, read in the generic form,", custom, ours(generic))


def execute(text: str, arguments) -> list[np.ndarray]:
    backend = jax.extend.backend.get_backend("cpu")
    device = backend.devices()[0]
    options = jax.extend.backend.get_compile_options(num_replicas=1, num_partitions=1)
    program = backend.compile_and_load(text, [device], options)
    buffers = [jax.device_put(leaf, device) for leaf in jax.tree.leaves(arguments)]
    return [np.asarray(result) for result in program.execute(buffers)]


def check_model(model, arguments):
    name, function = model.__name__, jax.jit(jax.value_and_grad(model, has_aux=True))
    lowered = function.lower(*arguments)
    text, located = lowered.as_text(), lowered.as_text(debug_info=True)
    expect_same(f"the text of {name}", text.rstrip("\n"), ours(text))
    compare_forms(name, text)
    expected = theirs(located, enable_debug_info=True, use_local_scope=True)
    expect_same(f"{name} with locations", expected, ours(located, *LOCATIONS))

    merged = ours(text, "--cse")
    before, after = len(text.splitlines()), len(merged.splitlines())
    if after >= before:
        sys.exit(f"error: --cse finds nothing in {name}")
    results = jax.tree.leaves(function(*arguments))
    for wanted, found in zip(results, execute(merged, arguments), strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-6, equal_nan=False)
    print(f"{name}: {before} lines, {after} after --cse; {len(results)} results agree")


def check_files():
    pieces = (FILES / "hooks.mlir").read_text().split(MARKER)
    for index, piece in enumerate(pieces):
        compare_forms(f"piece {index} of hooks.mlir", piece)
    unusual = (FILES / "unusual.mlir").read_text().split(MARKER)
    for index, piece in enumerate(unusual):
        again = ours(ours(piece), GENERIC)
        expect_same(f"piece {index} of unusual.mlir, once printed,", ours(piece, GENERIC), again)
    left = ours(CALLS, "--cse")
    if "@pure" in left or "@loud" not in left:
        sys.exit(f"error: --cse has to remove only the call without effects:\n{left}")
    print(f"{len(pieces)} inputs agree with jaxlib, and {len(unusual)} unusual ones are kept")


def main():
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    check_files()
    for model, arguments in models():
        check_model(model, arguments)


if __name__ == "__main__":
    main()
