#include "engine/cluster/cluster.h"

#include <fmt/format.h>

#include "base/text.h"
#include "deps/input_list.h"
#include "engine/cluster/job.h"
#include "engine/cluster/relay.h"
#include "engine/share/outages.h"

namespace fatwood {
namespace {

// Steps that are shorter are not worth a connection, or even the journey.
constexpr double least_connecting_step = 5;
constexpr double least_travelling_step = 0.2;
constexpr int most_nodes_tried = 3;

// A worker gets no other variable of the caller's, since any may be a secret.
StepJob job_for(const Step& step, const UnitPlan& plan, const Surroundings& here) {
  StepJob job{.arguments = step.arguments,
              .working_directory = here.working_directory,
              .needs_directory = step.positions_matter,
              .writes_text = step.role == Role::compile_device,
              .variables = tool_variables(here.environment),
              .outputs = step.outputs};
  for (const char* name : {"PATH", "LD_LIBRARY_PATH"}) {
    if (here.environment.contains(name)) job.variables[name] = here.environment.at(name);
  }
  for (const auto& [name, value] : plan.environment) {
    if (variable(here.environment, name) != value) job.own_variables[name] = value;
  }
  Fingerprints tools;
  if (const auto program = find_program(step.arguments.at(0), plan.environment, here.working_directory)) {
    tools.push_back(Fingerprint::of_file(*program, here.store));
  }
  job.tools = export_fingerprints(tools);
  return job;
}

}  // namespace

Cluster::Cluster(const BuildOptions& options, const Surroundings& here, Journal& journal, fs::path scratch,
                 const Executor& executor)
    : options_(options), here_(here), journal_(journal), scratch_(std::move(scratch)), executor_(executor) {}

Cluster::~Cluster() = default;

void Cluster::give_up(std::string_view trouble) {
  cores_ = 0;
  journal_.notice(fmt::format("warning: going on without the Ray cluster {}: {}", options_.ray_address, trouble));
}

unsigned Cluster::connect(const Cancellation& cancellation) {
  if (options_.ray_address.empty() || options_.python.empty() || options_.verify) return 0;
  const std::scoped_lock lock(mutex_);
  if (std::exchange(has_tried_, true)) return cores_;
  if (const auto trouble = recent_outage(here_.store, options_.ray_address)) {
    give_up(*trouble);
    return 0;
  }
  try {
    relay_ = std::make_unique<Relay>(options_.python, options_.ray_address, here_.environment, scratch_, cancellation);
    cores_ = relay_->cores();
    if (cores_ == 0) give_up("it has no cores");
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    note_outage(here_.store, options_.ray_address, error.what());
    give_up(error.what());
  }
  return cores_;
}

Cluster::Turn Cluster::take_turn(double seconds, const Cancellation& cancellation) {
  if (options_.ray_address.empty()) return {nullptr, false};
  const auto is_crowded = [&] { return executor_.waiting() > 0 || executor_.room_for(0) <= executor_.jobs() / 4; };
  if (cores_ == 0 && seconds >= least_connecting_step && is_crowded()) connect(cancellation);
  if (seconds < least_travelling_step || cores_ == 0) return {nullptr, false};
  const std::scoped_lock lock(mutex_);
  const bool is_remote = running_there_ < cores_ || running_here_ >= executor_.jobs();
  std::atomic<unsigned>& running = is_remote ? running_there_ : running_here_;
  ++running;
  return {&running, is_remote};
}

std::optional<Inputs> Cluster::inputs_here(const StepAnswer& answer) const {
  std::optional<Fingerprints> fingerprints = import_fingerprints(answer.fingerprints, here_);
  Inputs inputs;
  for (const std::string& list : answer.lists) inputs.lists.push_back(import_input_list(here_.store, list));
  if (!fingerprints || Freshness(here_).first_change(inputs)) return std::nullopt;
  inputs.add(Inputs{.fingerprints = std::move(*fingerprints)});
  return inputs;
}

std::optional<Cluster::Done> Cluster::run(const Step& step, const UnitPlan& plan, Files files, const fs::path& folder,
                                          double seconds, const Cancellation& cancellation) try {
  StepJob job = job_for(step, plan, here_);
  std::vector<std::pair<Digest, std::string_view>> inputs;
  for (const auto& [name, bytes] : files)
    job.inputs.emplace_back(name, inputs.emplace_back(digest_of(bytes), bytes).first);
  // For a cluster that others keep busy. Estimates are rough, and the queue counts too.
  const double most_seconds = 60 + 20 * seconds;
  for (int tries = 0; tries < most_nodes_tried && cores_ > 0; ++tries) {
    std::unique_lock lock(mutex_);
    const std::set<std::string> shunned = shunned_;
    lock.unlock();
    const double start = journal_.seconds();
    const auto reply = relay_->run(write_job(job), inputs, shunned, most_seconds, cancellation);
    if (!reply) {
      if (journal_.seconds() - start > most_seconds) note_outage(here_.store, options_.ray_address, "it is too busy");
      lock.lock();
      if (cores_ > 0)
        give_up(refusal_.empty() ? "a job was lost, or has waited too long" : "a worker is of no use, as " + refusal_);
      break;
    }
    StepAnswer answer = read_answer(reply->bytes);
    if (answer.refusal.empty() && (!answer.process.ok() || answer.outputs.size() != step.outputs.size())) break;
    if (auto read = answer.refusal.empty() ? inputs_here(answer) : std::nullopt) {
      for (std::size_t index = 0; index < step.outputs.size(); ++index) {
        make_folders((folder / step.outputs[index]).parent_path());
        write_file(folder / step.outputs[index], answer.outputs[index]);
      }
      for (std::string* text : {&answer.process.standard_output, &answer.process.standard_error}) {
        *text = replace_all(*text, scratch_mark, folder.native());
      }
      return Done{std::move(answer.process), std::move(*read)};
    }
    lock.lock();
    refusal_ = answer.refusal.empty() ? "its tools have read other files or variables" : answer.refusal;
    if (shunned_.insert(reply->node).second)
      journal_.log(fmt::format("Passing over the node {}, as {}", reply->node, refusal_));
  }
  return std::nullopt;
} catch (const Error& error) {
  if (error.kind() != ErrorKind::damaged) throw;
  return std::nullopt;
}

}  // namespace fatwood
