#include "engine/steps/workspace.h"

#include <utility>

#include "base/text.h"
#include "plan/plan.h"

namespace fatwood {

Workspace::File& Workspace::create(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return *(files_[name] = std::make_unique<File>());
}

Workspace::File& Workspace::find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return *files_.at(name);
}

void Workspace::add(const std::string& name, std::function<std::string()> make) { create(name).make = std::move(make); }

void Workspace::give(const std::string& name, std::string text) { create(name).text = std::move(text); }

void Workspace::add_stored(const std::string& name, MappedFile blob) { create(name).blob = std::move(blob); }

void Workspace::add_written(const std::string& name, bool portable) {
  std::string text = read_file(folder() / name);
  File& file = create(name);
  file.on_disk = !portable || !contains(text, folder().native());
  file.text = file.on_disk ? std::move(text) : replace_all(text, folder().native(), scratch_mark);
}

void Workspace::withhold(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  files_.at(name)->withheld = true;
}

bool Workspace::has(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return files_.contains(name) && !files_.at(name)->withheld;
}

std::vector<std::string> Workspace::names() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(files_.size());
  for (const auto& [name, file] : files_) names.push_back(name);
  return names;
}

std::string_view Workspace::content(const std::string& name) const {
  File& file = find(name);
  const std::scoped_lock lock(file.mutex);
  if (file.make) file.text = file.make();
  file.make = nullptr;
  return file.text.empty() ? file.blob.text() : file.text;
}

void Workspace::put_on_disk(const std::string& name) const {
  const std::string_view bytes = content(name);
  File& file = find(name);
  const std::scoped_lock lock(file.mutex);
  if (file.on_disk) return;
  make_folders((folder() / name).parent_path());
  write_file(folder() / name, bytes);
  file.on_disk = true;
}

}  // namespace fatwood
