"""Indexing gives what iterating does."""

import random

import pytest

from dialect_registry import ir
from dialect_registry.passmanager import PassManager


@pytest.mark.parametrize("seed", range(5))
def test_operations_and_blocks_are_indexed_right_between_edits(context, seed):
    chance = random.Random(seed)
    module = ir.Module.parse(
        '"t.holder"() ({'
        + "".join(f'^b{n}: "t.a"() : () -> ()' for n in range(40))
        + "}) : () -> ()"
    )
    region, body = module.body.operations[0].regions[0], module.body

    manager = PassManager.parse("any(cse)")
    manager.enable_verifier(False)

    def op():
        return chance.choice(list(body)[1:])

    for _ in range(40):
        ir.Operation.create("t.b", ip=ir.InsertionPoint(body))
    edits = [
        lambda: ir.Operation.create("t.c", ip=ir.InsertionPoint(op())),
        lambda: ir.InsertionPoint(op()).insert(ir.Operation.parse("%0 = arith.constant 1")),
        lambda: body.append(ir.Module.parse('"t.d"() : () -> ()' * 500).body.operations[0]),
        lambda: op().erase(),
        lambda: op().detach_from_parent(),
        lambda: op().move_after(op()),
        lambda: op().attributes.__setitem__("t.e", ir.UnitAttr.get()),
        lambda: chance.choice(list(region)).create_after(),
        lambda: chance.choice(list(region)).append_to(region),
        lambda: manager.run(module),
    ]
    for _ in range(60):
        chance.choice(edits)()
        for items in (body.operations, region.blocks):
            expected = list(iter(items))
            indices = chance.choices(range(-len(expected), len(expected)), k=6)
            assert [items[index] for index in indices] == [expected[index] for index in indices]
            assert len(items) == len(expected)
            with pytest.raises(IndexError):
                items[chance.choice([len(expected), -len(expected) - 1])]


@pytest.mark.parametrize(
    ("element", "values"),
    [
        ("i1", [1, 0]),
        ("i3", [-4, 3]),
        ("ui8", [255, 0]),
        ("si32", [-(2**31), 7]),
        ("ui64", [2**64 - 1, 1]),
        ("index", [-(2**63), 2**63 - 1]),
        ("i100", [-(2**99), 2**99 - 1]),
        ("ui200", [2**200 - 1, 5]),
        ("bf16", [-1.5, 2.0]),
        ("f64", [0.1, 0.1]),
    ],
)
def test_dense_elements_are_read_as_they_were_written(context, element, values):
    attribute = ir.Attribute.parse(f"dense<{str(values).lower()}> : tensor<2x{element}>")
    assert list(attribute) == [attribute[0], attribute[-1]] == values
    assert type(attribute[0]) is type(values[0])
