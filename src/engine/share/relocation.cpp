#include "engine/share/relocation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "deps/trace.h"
#include "engine/share/temporary_paths.h"

namespace fatwood {
namespace {

bool asks_for_file_name(std::string_view code) {
  return contains(code, "__FILE__") || contains(code, "__BASE_FILE__") || contains(code, "__builtin_FILE") ||
         contains(code, "source_location");
}

bool is_own(const Root* root) { return root != nullptr && root->kind == Root::Kind::own; }

// Version 1 of the store lets a shared build know a large file by these alone. Where nothing can be built they must do.
bool has_size_and_time(const fs::path& path, const Digest& digest) {
  const auto identity = identify(path);
  if (!identity) return false;
  return Hasher().add(identity->size).add(static_cast<std::uint64_t>(identity->modified_ns)).finish() == digest;
}

}  // namespace

bool has_compilers(const Request& request) {
  const auto is_there = [&](const Arguments& command) {
    return command.empty() || find_program(command[0], request.environment, request.working_directory);
  };
  return is_there(request.cxx) && is_there(request.nvcc) && is_there(request.hipcc) && is_there(request.linker);
}

Digest installation_of(const PortableRequest& portable, const RequestActions& actions) {
  if (actions.wrappers() == Digest()) return portable.installation;
  return Hasher().add(portable.installation).add(actions.wrappers()).finish();
}

std::optional<SharedBuild> shared_build_of(ActionResult result, std::string name, const RequestActions& actions,
                                           const PortableRequest& portable) {
  Inputs& inputs = result.inputs;
  if (!inputs.why_not_kept().empty()) return std::nullopt;
  std::erase_if(inputs.fingerprints, [&](const Fingerprint& fingerprint) {
    return std::ranges::count(actions.compilers(), fingerprint) > 0;
  });
  std::ranges::sort(inputs.lists);
  SharedBuild shared{.name = std::move(name),
                     .key = portable.key,
                     .installation = installation_of(portable, actions),
                     .compilers = actions.compilers(),
                     .tools = std::move(inputs.fingerprints),
                     .inputs = std::move(inputs.lists),
                     .product = result.outputs.at(0),
                     .warnings = std::move(result.printed),
                     .more_objects = {result.outputs.begin() + 1, result.outputs.end()},
                     .seconds = result.seconds};
  for (const Root& root : portable.roots) shared.roots.push_back(root.path);
  return shared;
}

Relocation::Relocation(const Request& request, const RequestActions& actions, const PortableRequest& portable,
                       const SharedBuild& shared, const Store& store, const Surroundings& here)
    : request_(request),
      portable_(portable),
      build_(shared),
      store_(store),
      here_(here),
      result_{.outputs = shared.outputs(), .printed = shared.warnings, .seconds = shared.seconds} {
  if (shared.key != portable.key || shared.roots.size() != portable.roots.size()) {
    throw Mismatch("it was built for another request");
  }
  in_same_folders_ = std::ranges::equal(shared.roots, portable.roots, {}, {}, &Root::path);
  const auto is_alike = [](const std::string& before, const Root& now) {
    return before == now.path ||
           (without_random_names(before) == without_random_names(now.path) && !identify(before.c_str()));
  };
  is_reinstalled_ = request.product == Product::object && std::ranges::equal(shared.roots, portable.roots, is_alike);
  if (has_compilers_) {
    check_compilers(actions);
    if (!in_same_folders_ && !is_reinstalled_ && flags_record_paths(request)) {
      throw Mismatch("it was built in other folders, with flags that record their paths");
    }
    if (!is_reinstalled_) check_prefix_maps();
  }
  for (const Fingerprint& fingerprint : shared.tools) check_fingerprint(fingerprint);
}

Relocation::Places Relocation::places_of(const std::string& path) const {
  Places places{.expected = path, .others = {path}};
  std::size_t longest = 0;
  for (std::size_t index = 0; index < build_.roots.size(); ++index) {
    const std::string& from = build_.roots[index];
    const Root& to = portable_.roots[index];
    if (!is_within(path, from) || to.path.empty()) continue;
    places.others.push_back(to.path + path.substr(from.size()));
    if (is_own(&to)) places.by_own_roots.push_back(places.others.back());
    if (from.size() <= longest) continue;
    longest = from.size();
    places.root = &to;
    places.old_root = from;
    places.expected = places.others.back();
  }
  std::erase(places.others, places.expected);
  return places;
}

void Relocation::check_compilers(const RequestActions& actions) const {
  const Fingerprints& here = actions.compilers();
  for (std::size_t index = 0; index < std::min(here.size(), build_.compilers.size()); ++index) {
    if (build_.compilers[index].state != here[index].state) throw Mismatch(here[index].subject + " differs");
  }
  if (here.size() != build_.compilers.size()) throw Mismatch("PATH leads to other compilers");
  if (build_.installation != installation_of(portable_, actions)) {
    throw Mismatch(
        "fatwood's release, the compilers' names, what a wrapper runs, LIBRARY_PATH or the CUDA toolkit's run path "
        "differ");
  }
}

// Its value may name a folder that has moved.
bool Relocation::has_same_variable(const Fingerprint& fingerprint, const Fingerprint& here) const {
  if (here.state == fingerprint.state) return true;
  const std::string value = variable(request_.environment, fingerprint.subject);
  for (std::size_t index = 0; index < build_.roots.size(); ++index) {
    const std::string& root = portable_.roots[index].path;
    if (!root.empty() && digest_of(replace_all(value, root, build_.roots[index])) == fingerprint.state) return true;
  }
  return fingerprint.subject == "PWD";  // the paths that start there are compared themselves
}

// The same map has another effect on another folder. The launcher's own only keeps a relative path relative.
void Relocation::check_prefix_maps() const {
  constexpr std::string_view option = "-prefix-map=";
  for (const Source& source : request_.sources) {
    for (const std::string& flag : source.flags) {
      if (!contains(flag, option) || flag.ends_with("/./=")) continue;
      const std::string_view mapped = split(std::string_view(flag).substr(flag.find(option) + option.size()), '=')[0];
      for (std::size_t index = 0; index < build_.roots.size(); ++index) {
        const auto meets = [&](const std::string& root) { return root.starts_with(mapped) || is_within(mapped, root); };
        const Root& now = portable_.roots[index];
        if (is_own(&now) && now.path != build_.roots[index] && (meets(now.path) || meets(build_.roots[index]))) {
          throw Mismatch("it was built in other folders, and a flag maps their paths");
        }
      }
    }
  }
}

void Relocation::check_layout(const Fingerprint& fingerprint) {
  Arguments paths;
  for (const std::string_view path : split(fingerprint.subject, '\n')) {
    std::string expected = places_of(std::string(path) + '/').expected;
    expected.pop_back();
    paths.push_back(std::move(expected));
  }
  const Fingerprint here = Fingerprint::of(fingerprint.kind, fmt::to_string(fmt::join(paths, "\n")), here_);
  if (fingerprint.kind == Fingerprint::Kind::place && here.subject != fingerprint.subject) {
    if (is_reinstalled_ && is_an_installers(fingerprint.subject)) {
      keeps_old_names_ = true;
    } else {
      fixed_folder_ = fingerprint.subject;
    }
  }
  if (has_compilers_ && here.state != fingerprint.state) throw Mismatch(here.change());
  result_.inputs.add(here);
}

void Relocation::check_fingerprint(const Fingerprint& fingerprint) {
  using Kind = Fingerprint::Kind;
  if (fingerprint.kind == Kind::twins || fingerprint.kind == Kind::place) return check_layout(fingerprint);
  const Places places =
      fingerprint.has_path() ? places_of(fingerprint.subject) : Places{.expected = fingerprint.subject};
  const bool is_named = places.root != nullptr && places.root->kind != Root::Kind::tools;
  const bool counts =
      has_compilers_ || (is_named && fingerprint.kind == Kind::file) || fingerprint.kind == Kind::processor;
  if (!counts) return;
  const Fingerprint here = Fingerprint::of(fingerprint.kind, places.expected, here_);
  result_.inputs.add(here);
  if (here.state == fingerprint.state) return;
  if (fingerprint.kind == Kind::file) {
    if (!has_compilers_ && (here.state == Digest() || has_size_and_time(here.subject, fingerprint.state))) return;
    throw Mismatch(here.subject + (here.state == Digest() ? " is missing" : " differs"));
  } else if (fingerprint.kind == Kind::variable) {
    if (!has_same_variable(fingerprint, here)) throw Mismatch("the variable " + fingerprint.subject + " differs");
  } else if (!fingerprint.has_path() || in_same_folders_ || (fingerprint.kind == Kind::presence && is_named)) {
    // Elsewhere links and the tools' folders are laid out in other ways, and the files found through them count.
    throw Mismatch(here.change());
  }
}

void Relocation::check_places(const ListedInputs::File& file, InputList& here) {
  const Places places = places_of(file.path);
  check_file(file, places.expected, has_compilers_ || is_own(places.root), here);
  for (const std::string& path : places.others) {
    const bool is_likely = has_compilers_ && is_own(places.root) && std::ranges::count(places.by_own_roots, path) > 0;
    if (check_file(file, path, is_likely, here)) continue;
    // To enter the innermost root from outside, a name has to spell that folder and what follows it.
    const std::size_t start = path == file.path ? 0 : places.old_root.rfind('/') + 1;
    // A root of two or more names is rare enough text by itself, and leaves far fewer to search for.
    const bool is_telling = start == 0 && places.old_root.rfind('/') > 0;
    const std::size_t end = places.old_root.size() + 1;
    dead_ends_.insert(file.path.substr(start, (is_telling ? end : file.path.find('/', end)) - start));
  }
}

bool Relocation::check_file(const ListedInputs::File& file, const std::string& path, bool required, InputList& here) {
  const auto identity = files_.identity(path);
  if (!identity) {
    if (required) throw Mismatch(path + " is missing");
    here.add_absent(path);
    return false;
  }
  if (identity != file.identity && !here_.store.has_content(path, file.content)) throw Mismatch(path + " differs");
  here.add_file(path, file.content, files_.if_settled(identity));
  return true;
}

void Relocation::check_list(const Digest& key, const ListedInputs& listed) {
  const auto stays = [&](const std::string& path) {
    const Places places = places_of(path);
    return places.expected == path && places.others.empty();
  };
  // Most are lists of torch's headers, which many extensions share and which can be used as they are.
  if (has_compilers_ && std::ranges::all_of(listed.files, stays, &ListedInputs::File::path) &&
      std::ranges::all_of(listed.absent, stays)) {
    if (const auto change = first_change({&key, 1}, store_, files_)) throw Mismatch(*change);
    result_.inputs.lists.push_back(key);
    return;
  }

  InputList here;
  for (const ListedInputs::File& file : listed.files) check_places(file, here);
  for (const std::string& absent : listed.absent) {
    Places places = places_of(absent);
    // Where the tools looked for their own parts means nothing without them.
    if (!has_compilers_ && (places.root == nullptr || places.root->kind == Root::Kind::tools) &&
        !contains(absent, "/include/"))
      continue;
    places.others.push_back(places.expected);
    for (const std::string& path : places.others) {
      const bool wants_folder = path.ends_with('/');
      const SplitPath parts = split_path(std::string_view(path).substr(0, path.size() - (wants_folder ? 1 : 0)));
      const auto found = files_.identity(parts.folder, parts.name);
      if (found && (found->type == FileType::directory) == wants_folder) throw Mismatch(path + " is new");
      here.add_absent(parts.folder, path.substr(parts.folder.size() + 1),
                      files_.proof_of_absence(parts.folder, parts.name));
    }
  }
  if (store_.is_writable()) result_.inputs.lists.push_back(here.save(store_));
}

void Relocation::note_moved(const std::string& path) {
  const Places places = places_of(path);
  if (places.expected != path) moved_[path] = {std::string(places.old_root), places.root->path, is_own(places.root)};
}

std::string Relocation::find_in_own_code(const std::function<bool(std::string_view)>& test) const {
  for (const std::string& path : own_files_) {
    if (test(try_read_file(path).value_or(""))) return path;
  }
  for (const GeneratedFile& file : request_.generated) {
    if (test(file.text)) return file.path;
  }
  const auto passes = [&](std::string_view flag) {
    const std::string_view value = flag.substr(flag.starts_with("-I") ? 2 : 0);
    return std::ranges::count(portable_.roots, value, &Root::path) == 0 && test(flag);
  };
  const auto has_it = [&](const Source& source) { return std::ranges::any_of(source.flags, passes); };
  return std::ranges::any_of(request_.sources, has_it) ? "a flag" : "";
}

void Relocation::check_inputs() {
  std::vector<std::pair<Digest, ListedInputs>> lists;
  for (const Digest& key : build_.inputs) {
    auto listed = read_input_list(store_, key);
    if (!listed) throw Mismatch("a list of its inputs is missing from the store");
    lists.emplace_back(key, std::move(*listed));
  }
  // The short lists have the user's files, which are the likeliest to differ.
  std::ranges::sort(lists, {}, [](const auto& list) { return list.second.files.size(); });

  // The first root is the working directory, which has the generated files.
  for (const GeneratedFile& file : request_.generated) {
    const std::string& folder = portable_.roots[0].path;
    if (is_within(file.path.native(), folder)) note_moved(build_.roots[0] + file.path.native().substr(folder.size()));
  }
  bool own_code_moved = !moved_.empty();
  bool is_all_an_installers = is_reinstalled_;
  for (const auto& [key, listed] : lists) {
    check_list(key, listed);
    for (const ListedInputs::File& file : listed.files) {
      note_moved(file.path);
      const Places places = places_of(file.path);
      if (!is_own(places.root) && (places.root != nullptr || file.path.starts_with("/usr/"))) continue;
      own_code_moved |= places.expected != file.path;
      is_all_an_installers &= places.expected == file.path || is_an_installers(file.path);
      own_files_.push_back(places.expected);
    }
  }
  const auto has_dead_end = [&](std::string_view code) {
    return std::ranges::any_of(dead_ends_, [&](const std::string& name) { return contains(code, name); });
  };
  if (const std::string place = dead_ends_.empty() ? "" : find_in_own_code(has_dead_end); !place.empty()) {
    throw Mismatch(fmt::format("it was built in other folders, and {} may name a file by where it was there", place));
  }
  // Libraries ask for a file's name only to put it in a message. The user's code may do anything with it.
  const std::string place = own_code_moved ? find_in_own_code(asks_for_file_name) : "";
  if (place.empty()) return;
  if (!is_all_an_installers) {
    throw Mismatch(fmt::format("it was built in other folders, and {} asks for its own path, as __FILE__ does", place));
  }
  keeps_old_names_ = true;
}

// The names are equally long, so even debugging information can have the new ones. Code that is compressed, is for the
// link's optimiser or may compute with them keeps the old, which name a folder no more lasting than the new.
ActionResult Relocation::with_new_temporary_names() {
  const auto blob = store_.read_blob(build_.product);
  if (!blob) throw Mismatch("its object is missing from the store");
  std::string object(blob->text());
  const bool can_rename = !keeps_old_names_ && object.starts_with("\177ELF") && !contains(object, ".gnu.lto_");
  for (std::size_t index = 0; index < build_.roots.size(); ++index) {
    const std::string_view before = temporary_part(build_.roots[index]);
    const std::string_view now = temporary_part(portable_.roots[index].path);
    if (before == now) continue;
    if (can_rename) object = replace_all(object, before, now);
    result_.printed = replace_all(result_.printed, before, now);
  }
  result_.outputs = {(store_.is_writable() ? store_ : here_.store).put_blob(object, true)};
  return result_;
}

ActionResult Relocation::finish(bool may_compile) {
  if (is_reinstalled_ && !in_same_folders_ && fixed_folder_.empty()) return with_new_temporary_names();
  may_compile &= has_compilers_;
  for (const auto& [path, folder] : moved_) {
    if (contains(result_.printed, path))
      result_.printed = replace_all(result_.printed, path, folder.to + path.substr(folder.from.size()));
  }
  if (!fixed_folder_.empty()) {
    if (may_compile)
      throw Mismatch(fmt::format("it was built in other folders, and its code has the path {}", fixed_folder_));
    return result_;
  }
  for (Digest& output : result_.outputs) output = with_new_folders(output, may_compile);
  return result_;
}

Digest Relocation::with_new_folders(const Digest& output, bool may_compile) const {
  const auto blob = moved_.empty() ? std::nullopt : store_.read_blob(output);
  if (const std::string path = blob && may_compile ? own_file_in_device_code(blob->text(), moved_) : "";
      !path.empty()) {
    throw Mismatch(fmt::format("its device code names {}", path));
  }
  const std::vector<FileName> names = blob ? find_file_names(blob->text(), moved_) : std::vector<FileName>();
  if (names.empty()) return output;

  // The user's code may have such a path as a string of its own, or its end, which a linker makes one with the whole.
  std::set<std::string_view> endings;
  for (const FileName& name : names) endings.insert(name.path.substr(name.folder->from.size() - 1));
  const std::string place = find_in_own_code([&](std::string_view code) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return contains(code, ending); });
  });
  if (!place.empty() && may_compile) throw Mismatch(fmt::format("it names other folders, and {} may do so too", place));

  std::string product(blob->text());
  for (const FileName& name : names) {
    const MovedFolder& folder = *name.folder;
    if (may_compile && folder.own && !folder.fits() && identify(folder.from.c_str())) {
      throw Mismatch(fmt::format("it was built in {}, of which this is a copy, and its messages say so", folder.from));
    }
    product.replace(name.offset, folder.from.size(), folder.replacement());
  }
  const Store& store = store_.is_writable() ? store_ : here_.store;
  return place.empty() && store.prepare() ? store.put_blob(product, true) : output;
}

}  // namespace fatwood
