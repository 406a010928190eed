#include "engine/cluster/job.h"

#include "action/rules.h"
#include "base/compression.h"
#include "base/text.h"
#include "deps/input_list.h"
#include "deps/observe.h"
#include "deps/record.h"
#include "plan/plan.h"
#include "remote/blob_id.h"

namespace fatwood {

template <>
struct Stored<StepJob> {
  static constexpr std::tuple members{
      &StepJob::arguments, &StepJob::working_directory, &StepJob::needs_directory, &StepJob::writes_text,
      &StepJob::variables, &StepJob::own_variables,     &StepJob::tools,           &StepJob::inputs,
      &StepJob::outputs};
};
template <>
struct Stored<ProcessResult> {
  static constexpr std::tuple members{&ProcessResult::status, &ProcessResult::standard_output,
                                      &ProcessResult::standard_error, &ProcessResult::seconds,
                                      &ProcessResult::peak_memory};
};
template <>
struct Stored<StepAnswer> {
  static constexpr std::tuple members{&StepAnswer::refusal, &StepAnswer::process, &StepAnswer::outputs,
                                      &StepAnswer::fingerprints, &StepAnswer::lists};
};

namespace {

StepAnswer run_step_job(const StepJob& job, std::span<const std::string_view> inputs, const Store& store,
                        const Cancellation& cancellation) {
  if (!store.prepare()) return {"its store cannot be written"};
  const ScratchArea scratch(folder_for_tools(current_environment()));
  const std::string folder = scratch.path();
  if (job.needs_directory) make_folders(job.working_directory);
  const fs::path directory = identify(job.working_directory) ? job.working_directory : scratch.path();
  const Surroundings here{store, job.variables, directory};
  if (!import_fingerprints(job.tools, here)) return {"its compilers are others, or elsewhere"};
  for (std::size_t index = 0; index < job.inputs.size(); ++index) {
    const auto& [name, digest] = job.inputs[index];
    const std::string bytes = decompress(index < inputs.size() ? inputs[index] : "", BlobId::largest);
    if (digest_of(bytes) != digest) return {"an input has arrived damaged"};
    make_folders((scratch.path() / name).parent_path());
    write_file(scratch.path() / name, bytes);
  }
  Command command{job.arguments, directory, job.own_variables};
  command.environment.insert(job.variables.begin(), job.variables.end());
  command.environment["TMPDIR"] = folder;
  for (std::string& word : command.arguments) word = replace_all(word, scratch_mark, folder);
  auto [process, trace] = observe(command, [&](const Command& own) { return run_process(own, cancellation); });
  for (std::string* text : {&process.standard_output, &process.standard_error}) {
    *text = replace_all(*text, folder, scratch_mark);
  }
  StepAnswer answer{.process = std::move(process)};
  if (!answer.process.ok()) return answer;
  for (const std::string& name : job.outputs) {
    const std::string bytes = read_file(scratch.path() / name);
    answer.outputs.push_back(job.writes_text ? replace_all(bytes, folder, scratch_mark) : bytes);
  }
  trace.forget(scratch.path());
  const Inputs read = record(trace, Reading::toolchain, here);
  answer.refusal = read.why_not_kept();
  answer.fingerprints = export_fingerprints(read.fingerprints);
  for (const Digest& list : read.lists) answer.lists.push_back(export_input_list(store, list).value_or(""));
  return answer;
}

}  // namespace

std::string write_job(const StepJob& job) { return std::string(rules_digest()) + encoded(job); }

// The refusal comes first, and so reads alike in every release.
StepAnswer read_answer(std::string_view bytes) {
  const std::string whole = decompress(bytes, BlobId::largest);
  const std::string_view refusal = BinaryReader(whole).text();
  return refusal.empty() ? decoded<StepAnswer>(whole) : StepAnswer{std::string(refusal)};
}

std::string answer_job(std::string_view job, std::span<const std::string_view> inputs, const Store& store,
                       const Cancellation& cancellation) {
  StepAnswer answer{"it has another release of fatwood"};
  try {
    if (job.starts_with(rules_digest())) {
      answer = run_step_job(decoded<StepJob>(job.substr(rules_digest().size())), inputs, store, cancellation);
    }
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    answer = {error.what()};
  }
  return compress(encoded(answer));
}

}  // namespace fatwood
