// Times MLIR while threads write to one context. Prints: row, threads, median ns for each item.
// The threads share the items out, and whatever loads or appends holds a mutex, as MLIR requires.
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <thread>
using namespace mlir;
using Clock = std::chrono::steady_clock;
template <class T> static void keep(T const &v) { asm volatile("" : : "r,m"(v) : "memory"); }

constexpr size_t DIALECTS = 600, OPERATIONS = 12, NAMES = DIALECTS * OPERATIONS, ROUNDS = 31, WARM_PASSES = 20;
static std::vector<std::string> namespaces, absent, mnemonics, names;
static std::mutex writing;

// Every other operation is declared with `Declared`. Extensions attach `Late`.
using Declared = ConditionallySpeculatable;
using Late = MemoryEffectOpInterface;
struct DeclaredModel : Declared::FallbackModel<DeclaredModel> {
  Speculation::Speculatability getSpeculatability(Operation *) const { return Speculation::Speculatable; }
};
struct LateModel : Late::FallbackModel<LateModel> {
  void getEffects(Operation *, SmallVectorImpl<MemoryEffects::EffectInstance> &) const {}
};

static void declare(size_t number, MLIRContext *context, DynamicDialect *dialect) {
  auto accept = [](Operation *) { return success(); };
  for (size_t i = 0; i < OPERATIONS; ++i) {
    dialect->registerDynamicOp(DynamicOpDefinition::get(mnemonics[i], dialect, accept, accept));
    if (i % 2 == 0) RegisteredOperationName::lookup(names[number * OPERATIONS + i], context)->attachInterface<DeclaredModel>();
  }
}

struct Attaches : DialectExtensionBase {
  size_t number;
  Attaches(size_t number) : DialectExtensionBase({namespaces[number]}), number(number) {}
  std::unique_ptr<DialectExtensionBase> clone() const override { return std::make_unique<Attaches>(number); }
  void apply(MLIRContext *context, MutableArrayRef<Dialect *>) const override {
    RegisteredOperationName::lookup(names[number * OPERATIONS], context)->attachInterface<LateModel>();
  }
};

static void ask(MLIRContext &context, size_t name) {
  if (OperationName(names[name], &context).hasInterface<Declared>() != (name % 2 == 0)) abort();
}

// Each round has a new context. `work` gets it and the range of `items` that its thread takes.
template <class Prepare, class Work>
static void row(const char *name, const DialectRegistry &registry, size_t items, size_t passes, Prepare prepare, Work work) {
  for (size_t threads : {1, 2}) {
    std::vector<double> samples;
    for (size_t round = 0; round < ROUNDS; ++round) {
      MLIRContext context(registry, MLIRContext::Threading::DISABLED);
      if (threads > 1) context.enableMultithreading();
      std::atomic<size_t> waiting{threads};
      std::vector<double> ns(threads);
      std::vector<std::thread> pool;
      for (size_t t = 0; t < threads; ++t)
        pool.emplace_back([&, t] {
          size_t first = items * t / threads, end = items * (t + 1) / threads;
          for (size_t i = first; i < end; ++i) prepare(context, i);
          --waiting;
          while (waiting) {}
          auto start = Clock::now();
          for (size_t pass = 0; pass < passes; ++pass)
            for (size_t i = first; i < end; ++i) work(context, i);
          ns[t] = std::chrono::duration<double, std::nano>(Clock::now() - start).count() / (items * passes);
        });
      for (auto &t : pool) t.join();
      samples.push_back(*std::max_element(ns.begin(), ns.end()));
    }
    std::sort(samples.begin(), samples.end());
    printf("%-24s %zu %12.2f\n", name, threads, samples[ROUNDS / 2]);
  }
}

int main() {
  DialectRegistry registry;
  for (size_t i = 0; i < OPERATIONS; ++i) mnemonics.push_back("operation_" + std::string(i % 6 + 2, 'x') + char('a' + i));
  for (size_t number = 0; number < DIALECTS; ++number) {
    namespaces.push_back("dialect_" + std::to_string(100 + number));
    absent.push_back(namespaces.back() + "x");
    for (auto &mnemonic : mnemonics) names.push_back(namespaces.back() + "." + mnemonic);
    registry.insertDynamic(namespaces.back(), [number](MLIRContext *c, DynamicDialect *d) { declare(number, c, d); });
  }

  auto nothing = [](MLIRContext &, size_t) {};
  auto load = [](MLIRContext &context, size_t number) {
    std::lock_guard<std::mutex> alone(writing);
    keep(context.getOrLoadDialect(namespaces[number]));
  };
  // Readers race with a load, so they need the mutex too.
  auto load_and_ask = [](MLIRContext &context, size_t number) {
    std::lock_guard<std::mutex> alone(writing);
    keep(context.getOrLoadDialect(namespaces[number]));
    for (size_t i = 0; i < OPERATIONS; ++i) ask(context, number * OPERATIONS + i);
  };
  auto load_for_name = [&](MLIRContext &context, size_t name) {
    if (name % OPERATIONS == 0) load(context, name / OPERATIONS);
  };
  auto ask_once = [&](MLIRContext &context, size_t name) {
    load_for_name(context, name);
    std::lock_guard<std::mutex> alone(writing);
    ask(context, name);
  };
  auto warm = [&](MLIRContext &context, size_t number) { load_and_ask(context, number), load_and_ask(context, number); };
  row("writers_load", registry, DIALECTS, 1, nothing, load);
  row("writers_load_and_ask", registry, DIALECTS, 1, nothing, load_and_ask);
  row("writers_append", registry, DIALECTS, 1, warm, [](MLIRContext &context, size_t number) {
    static int64_t identities[DIALECTS];
    DialectRegistry one;
    one.addExtension(TypeID::getFromOpaquePointer(&identities[number]), std::make_unique<Attaches>(number));
    std::lock_guard<std::mutex> alone(writing);
    context.appendDialectRegistry(one);
    if (!OperationName(names[number * OPERATIONS], &context).hasInterface<Late>()) abort();
  });
  row("writers_first_query", registry, NAMES, 1, load_for_name, ask);
  row("writers_second_query", registry, NAMES, 1, ask_once, ask);
  row("writers_warm_query", registry, NAMES, WARM_PASSES,
      [&](MLIRContext &context, size_t name) { ask_once(context, name), ask_once(context, name); }, ask);
  row("writers_miss", registry, DIALECTS, WARM_PASSES * OPERATIONS, load,
      [](MLIRContext &context, size_t number) { keep(context.getOrLoadDialect(absent[number])); });
  row("writers_miss_loaded", registry, DIALECTS, WARM_PASSES * OPERATIONS, load,
      [](MLIRContext &context, size_t number) { keep(context.getLoadedDialect(absent[number])); });
  // Each half of the items covers all of the dialects.
  row("writers_same_dialects", registry, 2 * DIALECTS, 1, nothing,
      [&](MLIRContext &context, size_t item) { load_and_ask(context, item % DIALECTS); });
  // MLIR has no forks, so a job that wants a context of its own makes one.
  row("writers_fork_job", registry, DIALECTS / 3, 1, nothing, [&](MLIRContext &, size_t job) {
    MLIRContext own(registry, MLIRContext::Threading::DISABLED);
    for (size_t number = job * 3; number < job * 3 + 3; ++number) {
      keep(own.getOrLoadDialect(namespaces[number]));
      for (size_t i = 0; i < OPERATIONS; ++i) ask(own, number * OPERATIONS + i);
    }
  });
}
