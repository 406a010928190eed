#include "engine/unit/restored_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "base/cpp_text.h"
#include "base/text.h"
#include "engine/steps/steps.h"
#include "engine/unit/indentation.h"
#include "flags/parser.h"
#include "preprocess/restore.h"

namespace fatwood {
namespace {

using preprocess::Restoration;

std::vector<std::string> predefined_macros(const Arguments& flags) {
  // GNU dialects have these, whose names are not reserved.
  std::vector<std::string> names = {"linux", "unix", "i386"};
  for (const std::string& flag : flags) {
    for (const std::string_view piece : split(flag, ',')) {
      if (piece.starts_with("-D")) names.emplace_back(leading_word(piece.substr(2)));
    }
  }
  for (const std::string& macro : values_of(flags, {"-D"})) names.emplace_back(leading_word(macro));
  return names;
}

bool warns_of_indentation(const Arguments& flags, std::string_view source) {
  const auto asks = [](std::string_view text) {
    return contains(text, "-Wall") || contains(text, "-Werror=all") || contains(text, "misleading-indentation");
  };
  const bool is_off = std::ranges::count(flags, "-Wno-misleading-indentation") > 0 &&
                      std::ranges::count_if(flags, [](const auto& flag) { return contains(flag, "misleading"); }) == 1;
  return asks(source) || (!is_off && std::ranges::any_of(flags, asks));
}

class RestoredView {
 public:
  RestoredView(Session& session, const Unit& unit, const View& view, const Workspace& workspace,
               const Cancellation& cancellation)
      : session_(session), unit_(unit), view_(view), workspace_(workspace), cancellation_(cancellation) {}

  std::string users_files() {
    const Arguments flags = with_leading_flags(view_.compiler, view_.flags);
    const std::vector<std::string> roots = spelled_roots(session_.request, unit_.plan);
    restoration_.emplace(Restoration::Job{
        .sliced = workspace_.content(view_.file),
        .users_file = [&](const std::string& name) { return is_under_any(name, roots) ? std::nullopt : read(name); },
        .predefined = predefined_macros(flags),
        .expands_pragmas = unit_.plan.host_is_clang});
    const std::vector<std::string_view> files = restoration_->users_files();
    const auto would_be_warned_of = [&](std::string_view file) {
      return warns_of_indentation(flags, file) && may_be_misleadingly_indented(file);
    };
    if (!unit_.plan.host_is_clang && std::ranges::any_of(files, would_be_warned_of)) {
      throw Fallback("GCC may warn of its indentation");
    }
    return fmt::format("{}", fmt::join(files, "\n\n#next file\n"));
  }

  std::string source() { return checked().text(); }
  std::optional<Restoration::Parts> parts() { return checked().parts(); }

 private:
  const Restoration& checked() {
    static_cast<void>(workspace_.content(view_.users_files()));
    if (!is_checked_) restoration_->check([this](const std::string& trial) { return preprocess(trial); });
    is_checked_ = true;
    return *restoration_;
  }

  [[nodiscard]] std::optional<std::string> read(const std::string& name) const {
    const bool is_given = unit_.text != nullptr && name == unit_.source.path;
    return is_given ? *unit_.text : try_read_file(session_.request.working_directory / name);
  }

  // At the path of the restored source, so that it means the same.
  [[nodiscard]] std::string preprocess(const std::string& trial) const {
    const fs::path path = workspace_.folder() / view_.restored_file;
    make_folders(path.parent_path());
    write_file(path, trial);
    Command command{view_.compiler, session_.request.working_directory, unit_.plan.environment};
    for (const std::string& flag : view_.restored_flags) {
      command.arguments.push_back(replace_all(flag, scratch_mark, workspace_.folder().native()));
    }
    append(command.arguments, {"-E", "-P", path});
    ProcessResult result = session_.run("preprocess restored " + view_.name, std::move(command), workspace_.folder(),
                                        preprocessing_cost, unit_.report.steps, cancellation_);
    if (!result.ok()) throw NotRestored("the preprocessor refuses the user's files beside a slice");
    return std::move(result.standard_output);
  }

  Session& session_;
  const Unit& unit_;
  const View& view_;
  const Workspace& workspace_;
  const Cancellation& cancellation_;
  std::optional<Restoration> restoration_;
  bool is_checked_ = false;
};

}  // namespace

RestoredParts add_restored_view(Session& session, const Unit& unit, const View& view, Workspace& workspace,
                                const Cancellation& cancellation) {
  const auto restored = std::make_shared<RestoredView>(session, unit, view, workspace, cancellation);
  const auto making = [&](auto make) {
    return [restored, make] {
      try {
        return (*restored.*make)();
      } catch (const preprocess::CannotRestore& refusal) {
        throw NotRestored(refusal.what());
      }
    };
  };
  workspace.add(view.users_files(), making(&RestoredView::users_files));
  workspace.add(view.restored_file, making(&RestoredView::source));
  return making(&RestoredView::parts);
}

}  // namespace fatwood
