import pytest

from dialect_registry.ir import InsertionPoint, Module, Operation

TEXT = """
"t.load"() {from = #t.blob<weights>} : () -> ()
{-# dialect_resources: {t: {weights: "0x040000002A"}}, external_resources: {tool: {note: "kept"}} #-}
"""


def has_resources(printable):
    text = str(printable)
    return text.count('weights: "0x040000002A"') == text.count('note: "kept"') == 1


def test_resources_survive_parsing_and_cloning(context):
    module = Module.parse(TEXT)
    assert has_resources(module) and has_resources(Operation.parse(TEXT))
    assert has_resources(module.operation.clone()) and has_resources(
        module.body.operations[0].clone()
    )


@pytest.mark.parametrize("way", ["move", "clone"])
def test_resources_go_where_their_operations_go_and_nowhere_else(context, way):
    source, target, bystander = Module.parse(TEXT), Module.create(), Module.create()
    bystander.body.append(Operation.create("t.new", ip=InsertionPoint(source.body)))
    op = source.body.operations[0]
    target.body.append(op) if way == "move" else op.clone(InsertionPoint(target.body))
    assert has_resources(source) and has_resources(target) and "{-#" not in str(bystander)
