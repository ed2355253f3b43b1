// Times MLIR's registry, context and uniquer. Prints: row, threads, median ns per call per thread.
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Transforms/InliningUtils.h"
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>
using namespace mlir;
using Clock = std::chrono::steady_clock;
template <class T> static void keep(T const &v) { asm volatile("" : : "r,m"(v) : "memory"); }

template <class F> static void row(const char *name, int threads, size_t n, F f) {
  std::vector<double> samples;
  for (int round = 0; round < 7; ++round) {
    std::atomic<int> waiting{threads};
    std::vector<double> ns(threads);
    std::vector<std::thread> pool;
    for (int t = 0; t < threads; ++t)
      pool.emplace_back([&, t] {
        --waiting;
        while (waiting) {}
        auto start = Clock::now();
        for (size_t i = 0; i < n; ++i) f(i + n * (t + threads * round));
        ns[t] = std::chrono::duration<double, std::nano>(Clock::now() - start).count() / n;
      });
    for (auto &t : pool) t.join();
    samples.push_back(*std::max_element(ns.begin(), ns.end()));
  }
  std::sort(samples.begin(), samples.end());
  printf("%-24s %d %12.2f\n", name, threads, samples[3]);
}

// An extension that holds data: the name of the operation that it adds to the dialect `host`.
struct AddsOperation : DialectExtensionBase {
  std::string name;
  AddsOperation(std::string name) : DialectExtensionBase({"host"}), name(std::move(name)) {}
  std::unique_ptr<DialectExtensionBase> clone() const override { return std::make_unique<AddsOperation>(name); }
  void apply(MLIRContext *, MutableArrayRef<Dialect *> dialects) const override {
    add(cast<ExtensibleDialect>(dialects[0]), name);
  }
  static void add(ExtensibleDialect *dialect, StringRef name) {
    auto accept = [](Operation *) { return success(); };
    dialect->registerDynamicOp(DynamicOpDefinition::get(name, dialect, accept, accept));
  }
};

// Dialects and extensions that are made at run time, from data.
static void run_time_rows() {
  const auto serial = MLIRContext::Threading::DISABLED;
  static int64_t identities[10000];
  std::vector<std::string> names;
  for (int i = 0; i < 10000; ++i) names.push_back("name" + std::to_string(i));
  auto dialects = [&](DialectRegistry &r, int count) {
    r.insertDynamic("host", [](MLIRContext *, DynamicDialect *) {});
    for (int i = 0; i < count; ++i)
      r.insertDynamic(names[i], [name = names[i]](MLIRContext *, DynamicDialect *d) { AddsOperation::add(d, name); });
  };
  auto extension = [&](DialectRegistry &r, int i) {
    r.addExtension(TypeID::getFromOpaquePointer(&identities[i]), std::make_unique<AddsOperation>(names[i]));
  };
  row("fill_from_data", 1, 300, [&](size_t) {
    DialectRegistry r;
    dialects(r, 47);
    for (int i = 0; i < 92; ++i) extension(r, i);
  });
  for (int count : {1000, 10000}) {
    auto sized = [&](const char *name, auto f) { row((name + std::to_string(count)).c_str(), 1, 1, f); };
    sized("extensions_", [&](size_t) {
      DialectRegistry r;
      dialects(r, 0);
      for (int i = 0; i < count; ++i) extension(r, i);
      MLIRContext c(r, serial);
      c.getOrLoadDialect("host");
    });
    sized("extensions_late_", [&](size_t) {
      DialectRegistry r;
      dialects(r, 0);
      MLIRContext c(r, serial);
      c.getOrLoadDialect("host");
      for (int i = 0; i < count; ++i) {
        DialectRegistry one;
        extension(one, i);
        c.appendDialectRegistry(one);
        keep(RegisteredOperationName::lookup("host." + names[i], &c).value());
      }
    });
    sized("dialects_", [&](size_t) {
      DialectRegistry r;
      dialects(r, count);
      MLIRContext c(r, serial);
      c.loadAllAvailableDialects();
    });
    sized("dialects_singly_", [&](size_t) {
      DialectRegistry r;
      dialects(r, count);
      MLIRContext c(r, serial);
      for (int i = 0; i < count; ++i) c.getOrLoadDialect(names[i]);
    });
  }
}

int main() {
  auto fill = [](DialectRegistry &r) { registerAllDialects(r); registerAllExtensions(r); };
  DialectRegistry all;
  fill(all);
  const auto serial = MLIRContext::Threading::DISABLED;
  row("context_empty", 1, 300, [&](size_t) { MLIRContext c(serial); });
  row("registry_fill", 1, 300, [&](size_t) { DialectRegistry r; fill(r); });
  row("context_with_registry", 1, 300, [&](size_t) { MLIRContext c(all, serial); });
  row("context_load_three", 1, 100, [&](size_t) {
    MLIRContext c(all, serial);
    c.loadDialect<func::FuncDialect, arith::ArithDialect, scf::SCFDialect>();
  });
  row("context_load_all", 1, 10, [&](size_t) { MLIRContext c(all, serial); c.loadAllAvailableDialects(); });

  MLIRContext c(all);
  c.loadAllAvailableDialects();
  std::vector<std::string> dialects, ops, strings;
  std::vector<RegisteredOperationName> names(c.getRegisteredOperations().begin(), c.getRegisteredOperations().end());
  auto loaded = c.getLoadedDialects();
  for (size_t i = 0; i < 1024; ++i) {
    dialects.push_back(loaded[i * 7919 % loaded.size()]->getNamespace().str());
    ops.push_back(names[i * 7919 % names.size()].getStringRef().str());
    strings.push_back("symbol_" + std::to_string(i * 7919));
  }
  printf("# %zu dialects, %zu operations\n", loaded.size(), names.size());
  Type f32 = Float32Type::get(&c);
  for (int t : {1, 2}) {
    size_t n = 2000000;
    row("dialect_by_type", t, n, [&](size_t) { keep(c.getOrLoadDialect<arith::ArithDialect>()); });
    row("dialect_by_name", t, n, [&](size_t i) { keep(c.getOrLoadDialect(dialects[i & 1023])); });
    row("op_name", t, n, [&](size_t i) { keep(OperationName(ops[i & 1023], &c)); });
    row("op_interface", t, n, [&](size_t i) { keep(names[i & 1023].hasInterface<InferTypeOpInterface>()); });
    row("dialect_interface", t, n, [&](size_t i) { keep(loaded[i & 31]->getRegisteredInterface<DialectInlinerInterface>()); });
    row("string_hit", t, n, [&](size_t i) { keep(StringAttr::get(&c, strings[i & 1023])); });
    row("tensor_hit", t, n, [&](size_t i) { keep(RankedTensorType::get({int64_t(i & 1023), 4}, f32)); });
    row("tensor_new", t, 100000, [&](size_t i) { keep(RankedTensorType::get({int64_t(i), 5 + t}, f32)); });
  }
  row("append_same_registry", 1, 2000, [&](size_t) { c.appendDialectRegistry(all); });
  run_time_rows();
}
