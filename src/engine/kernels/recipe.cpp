#include "engine/kernels/recipe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "action/rules.h"
#include "engine/kernels/shards.h"
#include "engine/report/report.h"
#include "engine/steps/diagnostics.h"

namespace fatwood {

struct Recipe {
  std::string name;
  fs::path source;
  fs::path working_directory;
  fs::path store;
  Environment variables;        // those that tools heed
  Environment nvccs_variables;  // those that it sets for its steps
  std::map<std::string, std::string> given_files;
  std::vector<Step> steps;
  std::vector<DeviceCode> architectures;
};

template <>
struct Stored<Recipe> {
  static constexpr std::tuple members{&Recipe::name,        &Recipe::source,    &Recipe::working_directory,
                                      &Recipe::store,       &Recipe::variables, &Recipe::nvccs_variables,
                                      &Recipe::given_files, &Recipe::steps,     &Recipe::architectures};
};
template <>
struct Stored<Step> {
  static constexpr std::tuple members{
      &Step::role,           &Step::name, &Step::arguments,          &Step::inputs,          &Step::outputs,
      &Step::checked_output, &Step::tool, &Step::portable_arguments, &Step::positions_matter};
};
template <>
struct Stored<DeviceCode> {
  static constexpr std::tuple members{&DeviceCode::compile, &DeviceCode::text,      &DeviceCode::lean_text,
                                      &DeviceCode::kernels, &DeviceCode::variables, &DeviceCode::printed};
};
template <>
struct Stored<Kernel> {
  static constexpr std::tuple members{&Kernel::symbol, &Kernel::address, &Kernel::tag,
                                      &Kernel::reach,  &Kernel::weight,  &Kernel::has_state};
};
template <>
struct Stored<KernelTag> {
  static constexpr std::tuple members{&KernelTag::definition, &KernelTag::selector};
};
template <>
struct Stored<slicer::KernelText> {
  static constexpr std::tuple members{&slicer::KernelText::definitions, &slicer::KernelText::rest};
};
template <>
struct Stored<slicer::KernelDefinition> {
  using Definition = slicer::KernelDefinition;
  static constexpr std::tuple members{&Definition::name,     &Definition::is_users_template,
                                      &Definition::can_nest, &Definition::before,
                                      &Definition::opening,  &Definition::body,
                                      &Definition::pragmas,  &Definition::closing};
};

namespace {

constexpr std::string_view used_records = "used-kernels";

Digest key_of_uses(std::string_view name, const fs::path& source) {
  return Hasher().add(name).add(source.native()).finish();
}

void remember_use(const Session& session, const Recipe& recipe, const std::string& kernel) {
  constexpr std::size_t most_remembered = 256;
  const Digest key = key_of_uses(recipe.name, recipe.source);
  const FileLock lock = session.store.lock(key, session.cancellation);
  std::vector<std::string> used = used_kernels(session.store, recipe.name, recipe.source);
  if (kernel.empty() || std::ranges::count(used, kernel) > 0) return;
  if (used.size() == most_remembered) used.erase(used.begin());
  used.push_back(kernel);
  session.store.put_record(used_records, key, encoded(used));
}

std::string answer_for(const Assembled& assembled, const Workspace& workspace) {
  constexpr std::size_t word = 8;
  std::string answer;
  const auto add_number = [&](std::uint64_t number) {
    answer.append(std::bit_cast<std::array<char, word>>(number).data(), word);
  };
  // Each ends in a zero, and leaves the next aligned.
  const auto add_field = [&](std::string_view bytes) {
    const std::size_t padding = word - bytes.size() % word;
    add_number(bytes.size() + padding);
    answer.append(bytes).append(padding, '\0');
  };
  for (const Shard& shard : assembled.shards) {
    add_field(assembled.has_variables && &shard == assembled.shards.data() ? "1" : "0");
    add_field(fmt::format("\n{}\n", fmt::join(shard.kernels, "\n")));
    add_field(workspace.content(shard.fatbin));
  }
  add_number(answer.size() + word);
  return answer;
}

std::string compile_for(Session& session, const Recipe& recipe, const Unit& unit, const std::string& kernel) {
  const auto attempt = [&](const auto& assemble) {
    Workspace workspace(session.scratch());
    for (const auto& [name, text] : recipe.given_files) workspace.give(name, text);
    const StepHooks hooks{
        .filter = [](const Step&,
                     std::string_view output) { return without_disuse(output, [](const Disuse&) { return true; }); },
        .inspect = [](const Step&) {},
        .fail = [](const Step&, const std::string& output) { throw Error(ErrorKind::build_failed, output); }};
    const std::optional<Assembled> assembled = assemble(StepContext{session, unit, workspace, hooks});
    return assembled ? answer_for(*assembled, workspace) : std::string();
  };
  try {
    const std::string answer = attempt([&](const StepContext& context) {
      return kernel.empty() ? std::nullopt
                            : assemble_alone(context, recipe.architectures, {&kernel, 1}, session.cancellation);
    });
    if (!answer.empty()) return answer;
  } catch (const CannotSplit&) {  // NOLINT(bugprone-empty-catch): then all are compiled
  }
  return attempt([&](const StepContext& context) {
    return assemble_all(context, context.hooks, recipe.architectures, session.cancellation);
  });
}

}  // namespace

std::string write_recipe(const StepContext& context, std::span<const DeviceCode> architectures) {
  const Request& request = context.session.request;
  const UnitPlan& plan = context.unit.plan;
  Recipe recipe{.name = request.name,
                .source = context.unit.source.path,
                .working_directory = request.working_directory,
                .store = context.session.store.root(),
                .variables = tool_variables(request.environment),
                .given_files = plan.given_files,
                .steps = plan.steps,
                .architectures = {architectures.begin(), architectures.end()}};
  for (const auto& [name, value] : plan.environment) {
    if (variable(request.environment, name) != value) recipe.nvccs_variables[name] = value;
  }
  return std::string(rules_digest()) + encoded(recipe);
}

std::vector<std::string> used_kernels(const Store& store, std::string_view name, const fs::path& source) {
  const auto record = store.read_record(used_records, key_of_uses(name, source));
  return record ? decoded<std::vector<std::string>>(*record) : std::vector<std::string>();
}

std::string follow_recipe(std::string_view bytes, const std::string& kernel, BuildOptions options) {
  if (!bytes.starts_with(rules_digest())) {
    throw Error(ErrorKind::bad_value, "another release of fatwood built this library. Load it again in a new process.");
  }
  const auto recipe = decoded<Recipe>(bytes.substr(rules_digest().size()));
  Request request{.name = recipe.name,
                  .sources = {{recipe.source, Language::cuda}},
                  .working_directory = identify(recipe.working_directory) ? recipe.working_directory : "/",
                  .environment = with_others_of_this_process(recipe.variables)};
  UnitReport report{.source = recipe.source, .mode = Mode::cached};
  Unit unit{request.sources[0],
            report,
            {.given_files = recipe.given_files, .steps = recipe.steps, .environment = recipe.nvccs_variables}};
  unit.plan.environment.insert(request.environment.begin(), request.environment.end());

  options.store = recipe.store;
  const Store store(recipe.store);
  if (!store.prepare()) {
    throw Error(
        ErrorKind::system,
        fmt::format("the store {} cannot be written. Load the library without lazy compiling.", recipe.store.native()));
  }
  Journal journal(options);
  Session session(request, options, store, journal, {});
  std::string answer = compile_for(session, recipe, unit, kernel);
  remember_use(session, recipe, kernel);
  if (!std::ranges::all_of(report.steps, &StepReport::cached)) report.mode = Mode::sliced;
  append_report(recipe.name, options, {report}, {}, journal.seconds(), {});
  return answer;
}

}  // namespace fatwood
