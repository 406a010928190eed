#include "build/sharing/fitting.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "build/keys.h"

namespace fatwood {
namespace {

bool is_under(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool asks_for_file_name(std::string_view code) {
  return contains(code, "__FILE__") || contains(code, "__BASE_FILE__") || contains(code, "__builtin_FILE") ||
         contains(code, "source_location");
}

bool is_own(const Root* root) { return root != nullptr && root->kind == Root::Kind::own; }

}  // namespace

bool has_compilers(const Request& request) {
  const auto is_there = [&](const Arguments& command) {
    return command.empty() || find_program(command[0], request.environment, request.working_directory);
  };
  return is_there(request.cxx) && is_there(request.nvcc) && is_there(request.hipcc) && is_there(request.linker);
}

Fitting::Fitting(const Request& request, const PortableRequest& portable, const Parcel& parcel, const Store& store)
    : request_(request),
      portable_(portable),
      parcel_(parcel),
      store_(store),
      entry_{.outputs = {parcel.product}, .warnings = parcel.warnings, .mode = Mode::cached} {
  if (parcel.key != portable.key || parcel.roots.size() != portable.roots.size()) {
    throw Misfit("it was built for another request");
  }
  if (has_compilers_) {
    check_compilers();
    if (!std::ranges::equal(parcel.roots, portable.roots, {}, {}, &Root::path) && flags_record_paths(request)) {
      throw Misfit("it was built in other folders, with flags that record their paths");
    }
  }
  for (const Parcel::Tool& tool : parcel.tools) check_tool(tool);
}

Fitting::Places Fitting::places_of(const std::string& path) const {
  Places places{.expected = path, .others = {path}};
  std::size_t longest = 0;
  for (std::size_t index = 0; index < parcel_.roots.size(); ++index) {
    const std::string& from = parcel_.roots[index];
    const Root& to = portable_.roots[index];
    if (!is_under(path, from) || to.path.empty()) continue;
    places.others.push_back(to.path + path.substr(from.size()));
    if (from.size() <= longest) continue;
    longest = from.size();
    places.root = &to;
    places.expected = places.others.back();
  }
  std::erase(places.others, places.expected);
  return places;
}

bool Fitting::is_same(const Parcel::Tool& tool, const Stamp& here) const {
  return here.state == tool.stamp.state || (tool.content != Digest() && store_.has_content(here.path, tool.content));
}

void Fitting::check_compilers() const {
  const Stamps here = visible_compilers(request_);
  for (std::size_t index = 0; index < std::min(here.size(), parcel_.compilers.size()); ++index) {
    if (!is_same(parcel_.compilers[index], here[index])) throw Misfit(here[index].path + " differs");
  }
  if (here.size() != parcel_.compilers.size()) throw Misfit("PATH leads to other compilers");
  if (parcel_.installation != portable_.installation) {
    throw Misfit("the compilers' names, LIBRARY_PATH or the CUDA toolkit's run path differ");
  }
}

void Fitting::check_tool(const Parcel::Tool& tool) {
  const Places places = places_of(tool.stamp.path);
  const bool is_named_library = places.root != nullptr && places.root->kind != Root::Kind::tools;
  if (!has_compilers_ && !is_named_library) return;
  const Stamp here = Stamp::of(places.expected);
  const bool excused = !has_compilers_ && here.state == Digest();
  if (!excused && !is_same(tool, here)) throw Misfit(here.path + (here.state == Digest() ? " is missing" : " differs"));
  entry_.tools.push_back(here);
}

void Fitting::check_file(const ListedInputs::File& file, const std::string& path, bool required, InputList& here) {
  const auto identity = files_.identity(path);
  if (!identity) {
    if (required) throw Misfit(path + " is missing");
    here.add_absent(path);
    return;
  }
  if (identity != file.identity && try_digest_file(path) != file.content) throw Misfit(path + " differs");
  here.add_file(path, file.content, files_.if_settled(identity));
}

void Fitting::check_list(const Digest& key, const ListedInputs& listed) {
  const auto stays = [&](const std::string& path) {
    const Places places = places_of(path);
    return places.expected == path && places.others.empty();
  };
  // Most are lists of torch's headers, which many extensions share and which can be used as they are.
  if (has_compilers_ && std::ranges::all_of(listed.files, stays, &ListedInputs::File::path) &&
      std::ranges::all_of(listed.absent, stays)) {
    if (const auto change = first_change({&key, 1}, store_, files_)) throw Misfit(*change);
    entry_.inputs.push_back(key);
    return;
  }

  InputList here;
  for (const ListedInputs::File& file : listed.files) {
    const Places places = places_of(file.path);
    check_file(file, places.expected, has_compilers_ || is_own(places.root), here);
    for (const std::string& path : places.others) check_file(file, path, false, here);
  }
  for (const std::string& absent : listed.absent) {
    Places places = places_of(absent);
    places.others.push_back(places.expected);
    for (const std::string& path : places.others) {
      const bool wants_folder = path.ends_with('/');
      const SplitPath parts = split_path(std::string_view(path).substr(0, path.size() - (wants_folder ? 1 : 0)));
      const auto found = files_.identity(parts.folder, parts.name);
      if (found && (found->type == FileType::directory) == wants_folder) throw Misfit(path + " is new");
      here.add_absent(parts.folder, path.substr(parts.folder.size() + 1),
                      files_.if_settled(files_.identity(parts.folder, ".")));
    }
  }
  if (store_.is_writable()) entry_.inputs.push_back(here.save(store_));
}

// Libraries ask for a file's name only to put it in a message. The user's code may do anything with it.
void Fitting::check_file_names_are_unseen(const std::vector<std::string>& own_files) const {
  const auto refuse_if = [&](bool asks, const std::string& place) {
    if (!asks) return;
    throw Misfit(fmt::format("it was built in other folders, and {} asks for its own path, as __FILE__ does", place));
  };
  for (const std::string& path : own_files) refuse_if(asks_for_file_name(try_read_file(path).value_or("")), path);
  for (const GeneratedFile& file : request_.generated) refuse_if(asks_for_file_name(file.text), file.path);
  for (const Source& source : request_.sources) {
    refuse_if(std::ranges::any_of(source.flags, asks_for_file_name), "a flag");
  }
}

Entry Fitting::finish() {
  std::vector<std::pair<Digest, ListedInputs>> lists;
  for (const Digest& key : parcel_.inputs) {
    auto listed = read_input_list(store_, key);
    if (!listed) throw Misfit("a list of its inputs is missing from the store");
    lists.emplace_back(key, std::move(*listed));
  }
  // The short lists have the user's files, which are the likeliest to differ.
  std::ranges::sort(lists, {}, [](const auto& list) { return list.second.files.size(); });

  // The first root is the working directory, which has the generated files.
  bool own_code_moved = !request_.generated.empty() && parcel_.roots.at(0) != portable_.roots[0].path;
  std::vector<std::string> own_files;
  for (const auto& [key, listed] : lists) {
    check_list(key, listed);
    for (const ListedInputs::File& file : listed.files) {
      const Places places = places_of(file.path);
      if (!is_own(places.root) && (places.root != nullptr || file.path.starts_with("/usr/"))) continue;
      own_code_moved |= places.expected != file.path;
      own_files.push_back(places.expected);
    }
  }
  if (own_code_moved) check_file_names_are_unseen(own_files);
  return entry_;
}

}  // namespace fatwood
