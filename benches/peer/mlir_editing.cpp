// Takes the steps of benches/editing with MLIR. Prints: row, size, median ns per operation.
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Parser/Parser.h"
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <optional>
using namespace mlir;
using Clock = std::chrono::steady_clock;

static std::map<std::string, std::vector<double>> rows;

template <class F> __attribute__((noinline)) static void step(const char *name, size_t count, F work) {
  auto start = Clock::now();
  work();
  double each = std::chrono::duration<double, std::nano>(Clock::now() - start).count() / count;
  rows[name].push_back(each);
}

static size_t scattered(size_t number, size_t bound) { return number * 2654435761u / 256 % bound; }

template <class F> static Operation *function(ModuleOp module, size_t size, F build) {
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto op = func::FuncOp::create(builder, module.getLoc(), "f", builder.getFunctionType(builder.getI32Type(), {}));
  builder.setInsertionPointToEnd(op.addEntryBlock());
  Value recent[64];
  std::fill_n(recent, 64, op.getArgument(0));
  for (size_t i = 0; i < size; ++i)
    recent[(i + 1) % 64] = build(builder, i, recent[i % 64], recent[scattered(i, 64)]);
  return op;
}

static size_t inAFunction(MLIRContext *context, size_t size) {
  Location location = UnknownLoc::get(context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(location);
  Type i32 = IntegerType::get(context, 32);
  size_t sum = 0;
  Operation *top, *copy;
  step("build_by_name", size, [&] {
    top = function(*module, size, [&](OpBuilder &builder, size_t i, Value left, Value right) -> Value {
      OperationState state(location, i % 2 ? "arith.muli" : "arith.addi");
      state.addOperands({left, right});
      state.addTypes(i32);
      return builder.create(state)->getResult(0);
    });
  });
  step("erase_function", size, [&] { top->erase(); });
  step("build_typed", size, [&] {
    top = function(*module, size, [&](OpBuilder &builder, size_t i, Value left, Value right) -> Value {
      if (i % 2)
        return arith::MulIOp::create(builder, location, left, right);
      return arith::AddIOp::create(builder, location, left, right);
    });
  });

  step("walk", size, [&] { top->walk([&](arith::AddIOp) { ++sum; }); });
  step("walk_operand_types", size, [&] { top->walk([&](Operation *op) { sum += llvm::count(op->getOperandTypes(), i32); }); });
  step("walk_users", size, [&] {
    top->walk([&](Operation *op) {
      for (Value result : op->getResults())
        sum += llvm::range_size(result.getUsers());
    });
  });
  std::vector<Operation *> ops;
  for (Operation &op : top->getRegion(0).front())
    ops.push_back(&op);

  step("clone_function", size, [&] { copy = top->clone(); });
  copy->erase();
  step("clone_with_mapping", size, [&] {
    IRMapping mapping;
    copy = top->clone(mapping);
  });
  copy->erase();

  std::vector<Operation *> copies = ops;
  step("clone_and_insert", size, [&] {
    for (size_t i = 0; i < size; ++i)
      ops[i]->getBlock()->getOperations().insertAfter(ops[i]->getIterator(), copies[i] = ops[i]->clone());
  });
  step("replace_uses", size, [&] {
    for (size_t i = 0; i < size; ++i)
      ops[i]->getResult(0).replaceAllUsesWith(copies[i]->getResult(0));
  });
  step("move", size, [&] {
    for (size_t i = 0; i < size; ++i)
      copies[i]->moveBefore(ops[i]);
  });
  step("erase", size, [&] {
    for (Operation *op : ops)
      op->erase();
  });

  ops = copies;
  Attribute mark = UnitAttr::get(context);
  step("set_attribute", size, [&] {
    for (Operation *op : ops)
      op->setAttr("mark", mark);
  });
  step("is_before", size, [&] {
    for (size_t i = 0; i < size; ++i)
      sum += ops[i]->isBeforeInBlock(ops[scattered(i, size)]);
  });
  Operation *middle = ops[size / 2];
  step("move_and_is_before", 50, [&] {
    for (size_t i = 0; i < 50; ++i) {
      ops[i]->moveAfter(middle);
      sum += middle->isBeforeInBlock(ops[i]);
    }
  });
  std::vector<Operation *> cuts;
  for (auto [i, op] : llvm::enumerate(top->getRegion(0).front()))
    if (i % 4 == 0)
      cuts.push_back(&op);
  step("split_block", cuts.size(), [&] {
    for (Operation *op : llvm::reverse(cuts))
      op->getBlock()->splitBlock(op);
  });
  return sum + top->getRegion(0).getBlocks().size();
}

static size_t symbols(MLIRContext *context, size_t size) {
  Location location = UnknownLoc::get(context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(location);
  std::vector<StringAttr> names;
  std::vector<Operation *> functions;
  for (size_t i = 0; i < size; ++i)
    names.push_back(StringAttr::get(context, "f" + std::to_string(i)));
  for (StringAttr name : names)
    functions.push_back(func::FuncOp::create(location, name, FunctionType::get(context, {}, {})));

  SymbolTable filling(*module);
  step("symbol_insert", size, [&] {
    for (Operation *op : functions)
      filling.insert(op);
  });
  std::optional<SymbolTable> table;
  step("symbol_index", size, [&] { table.emplace(*module); });
  size_t found = 0;
  step("symbol_lookup", size, [&] {
    for (size_t i = 0; i < size; ++i)
      found += table->lookup(names[scattered(i, size)]) != nullptr;
  });
  step("symbol_erase", size, [&] {
    for (Operation *op : functions)
      table->erase(op);
  });
  return found + module->getBody()->getOperations().size();
}

static size_t withLoops(MLIRContext *context, size_t size) {
  Location location = UnknownLoc::get(context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(location);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  auto top = func::FuncOp::create(builder, location, "f", builder.getFunctionType(builder.getI32Type(), {}));
  builder.setInsertionPointToEnd(top.addEntryBlock());
  Value n = top.getArgument(0), start = n;
  step("build_loops", size, [&] {
    for (size_t i = 0; i < size / 4; ++i)
      start = scf::ForOp::create(builder, location, n, n, n, start, [&](OpBuilder &b, Location, Value counter, ValueRange carried) {
                Value sum = arith::AddIOp::create(b, location, carried[0], counter);
                sum = arith::AddIOp::create(b, location, sum, n, arith::IntegerOverflowFlags::nsw);
                scf::YieldOp::create(b, location, sum);
              }).getResult(0);
  });
  func::ReturnOp::create(builder, location);

  std::string bytecode;
  llvm::raw_string_ostream stored(bytecode);
  (void)writeBytecodeToFile(*module, stored);
  MLIRContext other(MLIRContext::Threading::DISABLED);
  other.loadDialect<func::FuncDialect, scf::SCFDialect>();
  OwningOpRef<ModuleOp> copy;
  step("copy_to_context", size, [&] { copy = parseSourceString<ModuleOp>(bytecode, ParserConfig(&other, false)); });
  size_t sum = 0;
  copy->walk([&](Operation *) { ++sum; });

  step("name_each_value", size, [&] {
    AsmState state(top);
    top->walk([&](Operation *op) {
      for (Value result : op->getResults()) {
        std::string name;
        llvm::raw_string_ostream out(name);
        result.printAsOperand(out, state);
        sum += name.size();
      }
    });
  });
  step("print_each_loop", size, [&] {
    AsmState state(top);
    std::string text;
    llvm::raw_string_ostream out(text);
    for (Operation &op : top.front())
      op.print(out, state);
    sum += llvm::count(text, '%');
  });

  std::vector<float> numbers(16 * size), back;
  for (size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = i;
  auto type = RankedTensorType::get({int64_t(numbers.size())}, Float32Type::get(&other));
  DenseElementsAttr dense;
  step("dense_from_slice", size, [&] { dense = DenseElementsAttr::get(type, ArrayRef(numbers)); });
  step("dense_to_vec", size, [&] { back.assign(dense.value_begin<float>(), dense.value_end<float>()); });
  return sum + back.size();
}

int main() {
  // With threading off MLIR's uniquer takes no lock, which is its best case.
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<arith::ArithDialect, func::FuncDialect, scf::SCFDialect>();
  for (auto [size, rounds] : {std::pair<size_t, int>{100, 1001}, {200000, 7}}) {
    size_t checksum = 0;
    for (int round = 0; round < rounds; ++round)
      checksum = inAFunction(&context, size) + symbols(&context, size) + withLoops(&context, size);
    std::printf("checksum\t%zu\t%zu\n", size, checksum);
    for (auto &[name, times] : rows) {
      std::sort(times.begin(), times.end());
      std::printf("%s\t%zu\t%.2f\n", name.c_str(), size, times[rounds / 2]);
    }
    rows.clear();
  }
}
