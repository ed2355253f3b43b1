"""Rewrite patterns in Python."""

import gc
import random
import weakref
from contextlib import suppress

import pytest

from dialect_registry import ir
from dialect_registry.dialects import arith, func
from dialect_registry.passmanager import PassManager
from dialect_registry.rewrite import (
    GreedyRewriteConfig,
    GreedyRewriteStrictness,
    GreedySimplifyRegionLevel,
    RewritePatternSet,
    walk_and_apply_patterns,
)
from dialect_registry.rewrite import apply_patterns_and_fold_greedily as greedily

pytestmark = pytest.mark.usefixtures("context")
drivers = pytest.mark.parametrize("driver", [greedily, walk_and_apply_patterns])


def chain(*names, function="f"):
    """The text of a function that passes its argument through these operations."""
    lines = [f'%v{i + 1} = "t.{name}"(%v{i}) : (i8) -> i8' for i, name in enumerate(names)]
    return (
        f"func.func @{function}(%v0: i8) -> i8 {{ {' '.join(lines)} return %v{len(names)} : i8 }}"
    )


def names(module):
    found = []
    module.operation.walk(lambda op: found.append(op.name))
    return "".join(name[2:] for name in found if name.startswith("t."))


def frozen(**functions):
    patterns = RewritePatternSet()
    for name, function in functions.items():
        patterns.add(f"t.{name}", function)
    return patterns.freeze()


def configured(**options):
    config = GreedyRewriteConfig()
    for name, value in options.items():
        setattr(config, name, value)
    return config


def to(name):
    def rename(op, rewriter):
        new = ir.Operation.create(f"t.{name}", op.results.types, op.operands, ip=rewriter.ip)
        rewriter.replace_op(op, new)

    return rename


def test_the_greedy_driver_follows_new_operations_and_the_walk_does_not():
    patterns, modules = (
        frozen(a=to("b"), b=to("c")),
        [ir.Module.parse(chain("a", "b")) for _ in "12"],
    )
    greedily(modules[0], patterns)
    walk_and_apply_patterns(modules[1].operation, patterns)
    assert [names(module) for module in modules] == ["cc", "bc"]


@drivers
def test_patterns_go_by_benefit_until_one_matches(driver):
    tried, patterns = [], RewritePatternSet()
    patterns.add("t.a", lambda *_: tried.append("first") or True)
    patterns.add("t.a", to("b"))
    patterns.add("t.a", to("c"))
    patterns.add("t.a", lambda *_: tried.append("best") or True, benefit=2)
    driver(module := ir.Module.parse(chain("a")), patterns.freeze())
    assert (tried, names(module)) == (["best", "first"], "b")


def test_a_pattern_gets_its_class_and_builds_at_its_location():
    def double(op, rewriter):
        if not isinstance(op.rhs.owner, arith.ConstantOp) or op.rhs.owner.literal_value != 2:
            return True
        with rewriter.ip:
            rewriter.replace_op(op, [arith.addi(op.lhs, op.lhs)])

    patterns = RewritePatternSet()
    patterns.add(arith.MulIOp, double)
    module = ir.Module.parse("""func.func @f(%a: i8) -> i8 { %1 = arith.constant 1 : i8
        %2 = arith.addi %1, %1 : i8  %3 = arith.muli %2, %a : i8 loc("here")  return %3 : i8 }""")
    greedily(module, patterns.freeze())
    add, _ = module.body.operations[0].entry_block
    assert (type(add), str(add.location)) == (arith.AddIOp, 'loc("here")')


EDITS = {
    "attribute": lambda op, last: last.attributes.__setitem__("ready", ir.UnitAttr.get()),
    "operand": lambda op, last: last.operands.__setitem__(0, op.operands[0]),
    "uses": lambda op, last: op.result.replace_all_uses_with(op.operands[0]),
    "uses of": lambda op, last: last.replace_uses_of_with(op.result, op.operands[0]),
    "type": lambda op, last: last.result.set_type(op.result.type),
    "move": lambda op, last: last.detach_from_parent().move_after(op),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_ordinary_edit_puts_its_operation_back_on_the_worklist(edit):
    visits = []

    def first(op, _):
        visits.append("a")
        if visits.count("a") > 1:
            return True
        edit(op, op.block.operations[1])

    patterns = frozen(a=first, b=lambda *_: visits.append("b") or True)
    # One sweep from the end: nothing but the worklist can bring `b` up again.
    with pytest.raises(RuntimeError, match="failed to converge"):
        greedily(ir.Module.parse(chain("a", "b")), patterns, configured(max_iterations=1))
    assert visits[:2] == ["b", "a"] and "b" in visits[2:]


def test_what_a_pattern_adds_outside_its_function_is_rewritten_too():
    module = ir.Module.parse(chain("a"))

    def outline(op, rewriter):
        module.body.append(ir.Operation.parse(chain("b", function="g")))
        rewriter.replace_op(op, op.operands)

    greedily(module, frozen(a=outline, b=to("c")))
    assert names(module) == "c" and module.operation.verify()


@drivers
def test_handles_from_outside_work_inside_and_those_from_inside_last(driver):
    module, kept = ir.Module.parse(chain(*"ab" * 10)), []
    operations = module.body.operations[0].entry_block.operations

    def drop(op, rewriter):
        kept.append((op, op.parent, rewriter, len(operations)))
        rewriter.replace_op(op, values=op.operands)

    driver(module, frozen(a=drop))
    assert [count for *_, count in kept] == list(range(21, 11, -1)) and len(operations) == 11
    op, parent, rewriter, _ = kept[0]
    assert parent == module.body.operations[0]
    for use in (lambda: op.name, lambda: rewriter.ip, lambda: rewriter.erase_op(parent)):
        with pytest.raises(RuntimeError, match="has been invalidated"):
            use()


def test_a_rewriter_builds_where_its_operation_was():
    def swap(op, rewriter):
        rewriter.replace_op(op, op.operands)
        ir.Operation.create("t.x", ip=rewriter.ip)

    greedily(module := ir.Module.parse(chain("b", "a", "c")), frozen(a=swap))
    assert names(module) == "bxc"


def test_patterns_run_in_passes_and_may_run_drivers_and_passes():
    guests = []

    def nested(op, rewriter):
        # Functions are rewritten on several threads, so the last guest may be another's.
        guest = ir.Module.parse('"t.stays"() : () -> ()  "t.x"() : () -> ()')
        guests.append(guest)
        guest.body.operations[1].move_before(op)
        walk_and_apply_patterns(op.parent, frozen(b=to("c")))
        PassManager.parse("func.func(cse)").run(op.parent)
        to("d")(op, rewriter)

    patterns, manager = frozen(a=nested), PassManager("builtin.module")
    manager.add(lambda op, _: greedily(op, patterns), op_name="func.func")
    module = ir.Module.parse("".join(chain("a", "b", function=f"f{i}") for i in range(8)))
    manager.run(module)
    assert names(module) == "xdc" * 8 and {names(guest) for guest in guests} == {"stays"}


def test_other_threads_see_a_driver_as_one_step(race):
    module, patterns = ir.Module.parse(chain(*"a" * 50)), frozen(a=to("b"))

    def work(index):
        if index % 2:
            greedily(module, patterns)
        return str(module).count("t.a")

    assert set(race(work)) <= {0, 50} and names(module) == "b" * 50


def test_a_context_with_patterns_is_collected():
    context = ir.Context()
    context.patterns = RewritePatternSet(context)
    context.patterns.add("func.func", lambda *_, context=context: True)
    greedily(ir.Module.parse("func.func private @f()", context), context.patterns.freeze())
    context = weakref.ref(context)
    gc.collect()
    assert context() is None


def test_options_have_their_effect():
    def after(text, patterns=None, **options):
        greedily(module := ir.Module.parse(text), patterns or frozen(), configured(**options))
        return str(module)

    sums = """func.func @f() -> (i8, i8) { %a = arith.constant 1 : i8  %b = arith.constant 1 : i8
        %c = arith.addi %a, %b : i8  return %c, %b : i8, i8 }"""
    assert "addi" not in after(sums)
    assert after(sums, enable_folding=False).count("constant") == 1
    assert after(sums, enable_folding=False, enable_constant_cse=False).count("constant") == 2

    strict = GreedyRewriteStrictness.EXISTING_OPS
    assert "t.b" in after(chain("a"), frozen(a=to("b"), b=to("c")), strictness=strict)
    assert "t.a" in after(chain("a"), frozen(a=to("b")), max_num_rewrites=0)

    twins = """func.func @f(%c: i1) { cf.cond_br %c, ^a(%c : i1), ^b(%c : i1)
        ^a(%x: i1): return  ^b(%y: i1): return }"""
    levels = [after(twins, region_simplification_level=it) for it in GreedySimplifyRegionLevel]
    assert [(it.count("return"), "(%0: i1)" in it) for it in levels] == [
        (2, True),
        (2, False),
        (1, False),
    ]

    for top_down, expected in [(True, ["t.a", "t.b"]), (False, ["t.b", "t.a"])]:
        seen = []

        def look(op, _, seen=seen):
            return seen.append(op.name) or True

        after(chain("a", "b"), frozen(a=look, b=look), use_top_down_traversal=top_down)
        assert seen == expected


def test_wrong_arguments_are_refused():
    patterns, module = RewritePatternSet(), ir.Module.parse(chain("a"))
    for error, action in [
        (AttributeError, lambda: configured(max_iteration=1)),
        (TypeError, lambda: configured(strictness=2)),
        (TypeError, lambda: configured(max_iterations=None)),
        (TypeError, lambda: patterns.add(ir.OpView, print)),
        (TypeError, lambda: patterns.add("t.a", None)),
        (ValueError, lambda: patterns.add("t.a", print, -1)),
        (TypeError, lambda: greedily(module, patterns)),
        (TypeError, lambda: greedily(module.body, patterns.freeze())),
        (ValueError, lambda: greedily(ir.Module.parse("", ir.Context()), patterns.freeze())),
    ]:
        with pytest.raises(error):
            action()


MISTAKES = {
    "division by zero": lambda op, rewriter: 1 / 0,
    "must return None": lambda op, rewriter: op,
    "still use": lambda op, rewriter: rewriter.erase_op(op),
    "1 results, by 0 values": lambda op, rewriter: rewriter.replace_op(op, []),
    "that it defines": lambda op, rewriter: rewriter.replace_op(op, op),
    "in no block": lambda op, rewriter: rewriter.replace_op(
        op, arith.ConstantOp(op.result.type, 1)
    ),
    "reported no match": lambda op, rewriter: to("b")(op, rewriter) or True,
    "erased the operation that the patterns": lambda op, rewriter: op.parent.parent.erase(),
    "nested in 24": lambda op, rewriter: greedily(op.parent, frozen(a=MISTAKES["nested in 24"])),
}


@drivers
@pytest.mark.parametrize("message", MISTAKES)
def test_a_faulty_pattern_is_an_error(driver, message):
    with pytest.raises(ir.MLIRError, match=f"(?s)failed on 't.a'.*{message}"):
        driver(ir.Module.parse(chain("a")), frozen(a=MISTAKES[message]))


def test_an_invalid_operation_that_stops_the_driver_is_reported():
    def spoil(op, rewriter):
        new = ir.Operation.create("arith.cmpi", op.results.types, ip=rewriter.ip)
        rewriter.replace_op(op, new)

    with pytest.raises(ir.MLIRError, match=r"(?s)'arith.cmpi' op.*cannot go on with invalid IR"):
        greedily(ir.Module.parse(chain("a")), frozen(a=spoil))


def test_invalid_input_is_an_error_with_nothing_on_standard_error(fresh_python, monkeypatch):
    monkeypatch.delenv("RUST_BACKTRACE", raising=False)
    printed = fresh_python("""
        from dialect_registry import ir, passmanager, rewrite
        with ir.Context(), ir.Location.unknown():
            module = ir.Module.create()
            with ir.InsertionPoint(module.body):
                bad = ir.Operation.create("arith.cmpi", [ir.IntegerType.get_signless(1)])
                ir.Operation.create("cf.assert", operands=[bad.result])
            patterns = rewrite.RewritePatternSet().freeze()
            for run in (
                lambda: rewrite.apply_patterns_and_fold_greedily(module, patterns),
                lambda: passmanager.PassManager.parse("any(canonicalize)").run(module),
            ):
                try:
                    run()
                except ir.MLIRError as error:
                    print("'arith.cmpi'" in str(error))
    """)
    assert printed.split() == ["True", "True"]


def test_an_exception_is_the_cause_and_the_module_stays_usable():
    def stop(*_):
        raise KeyboardInterrupt

    module = ir.Module.parse(chain("a"))
    with pytest.raises(ir.MLIRError) as caught:
        greedily(module, frozen(a=MISTAKES["division by zero"]))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.raises(KeyboardInterrupt):
        greedily(module, frozen(a=stop))
    greedily(module, frozen(a=to("b")))
    assert names(module) == "b"


def test_patterns_that_never_settle_are_named():
    def forgets_to_say_so(op, rewriter):
        pass

    def spawn(op, rewriter):
        rewriter.replace_op(op, op.operands)
        module.body.append(ir.Operation.parse(chain("a")))

    module, endless = ir.Module.parse(chain("a")), configured(max_iterations=-1, rewrite_limit=40)
    with pytest.raises(RuntimeError, match=r"failed to converge.*forgets_to_say_so"):
        greedily(module, frozen(a=forgets_to_say_so))
    for pattern, culprit in [
        (forgets_to_say_so, "forgets"),
        (to("a"), "rename"),
        (spawn, "outside"),
    ]:
        with pytest.raises(ir.MLIRError, match=f"still changing after 40 rewrites.*{culprit}"):
            greedily(module, frozen(a=pattern), endless)


@pytest.mark.parametrize("seed", range(10))
def test_cancelling_pairs_gives_what_a_stack_does(seed):
    def cancel(op, rewriter):
        inner = op.operands[0].owner
        if not isinstance(inner, ir.OpView) or inner.name != op.name:
            return True
        rewriter.replace_op(op, inner.operands)
        rewriter.erase_op(inner)

    word, left = random.Random(seed).choices("ab", k=40), ""
    for letter in word:
        left = left[:-1] if left.endswith(letter) else left + letter
    module = ir.Module.parse(chain(*word))
    config = configured(use_top_down_traversal=seed % 2 == 0)
    greedily(module, frozen(a=cancel, b=cancel), config)
    assert names(module) == left and module.operation.verify()


@pytest.mark.parametrize("seed", range(30))
def test_patterns_that_edit_at_random_do_no_harm(seed):
    choose = random.Random(seed).choice
    module = ir.Module.parse("".join(chain(*"aaa", function=name) for name in "fgh"))

    def wreck(op, rewriter):
        others = []
        module.operation.walk(others.append)
        one, other = choose(others[:-1]), choose(others[:-1])
        try:
            choose(
                [
                    one.erase,
                    one.detach_from_parent,
                    lambda: one.move_before(other),
                    lambda: one.clone(ip=rewriter.ip),
                    lambda: rewriter.replace_op(one, other),
                    lambda: one.block.append_to(other.block.region),
                    lambda: func.FuncOp("new", ([], []), ip=ir.InsertionPoint(one)),
                ]
            )()
        except ValueError:
            return True

    with suppress(ir.MLIRError, RuntimeError):
        greedily(module, frozen(a=wreck), configured(rewrite_limit=12))
    assert str(module)
