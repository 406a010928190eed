#include "engine/show.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/system.h"
#include "base/text.h"
#include "engine/explain.h"
#include "engine/report/device_modules.h"
#include "engine/steps/session.h"
#include "object/ptx_piece.h"
#include "toolchain/nvcc/resources.h"

namespace fatwood {
namespace {

struct ShownKernel {
  Resources used;
  Digest code;  // of its PTX and all that this refers to, without places
  std::string ptx;
  std::string sass;
};

// By architecture and name.
using ShownKernels = std::map<std::pair<std::string, std::string>, ShownKernel>;

Digest digest_without_places(object::PtxCutter& cutter, std::string_view symbol) {
  Hasher hasher;
  for (const object::PtxPart& part : cutter.cut(symbol)) {
    if (part.kind == object::PtxPart::Kind::file || part.kind == object::PtxPart::Kind::inlined_name) continue;
    for (const std::string_view line : split(part.text, '\n')) {
      if (!trim(line).starts_with(".loc ")) hasher.add(line);
    }
  }
  return hasher.finish();
}

class KernelReader {
 public:
  KernelReader(Session& session, const ShowOptions& show) : session_(session), show_(show) {}

  // Nothing if the store lacks any of its PTX.
  std::optional<ShownKernels> read(const Digest& object) {
    const std::vector<DeviceModule> modules = read_device_modules(session_.store, object);
    const auto is_there = [&](const DeviceModule& module) { return session_.store.has_blob(module.ptx); };
    if (modules.empty() || !std::ranges::all_of(modules, is_there)) return std::nullopt;
    std::vector<Task> tasks;
    std::vector<ShownKernels*> parts;
    for (const DeviceModule& module : modules) {
      const auto [known, is_new] = known_.try_emplace(Hasher().add(module.ptx).add(module.assembler).finish());
      ShownKernels* part = parts.emplace_back(&known->second);
      if (is_new) tasks.push_back({[this, &module, part](const Cancellation& own) { *part = read(module, own); }});
    }
    session_.executor.steps().run(tasks, session_.cancellation);
    ShownKernels kernels;
    for (const ShownKernels* part : parts) kernels.insert(part->begin(), part->end());
    return kernels;
  }

 private:
  ShownKernels read(const DeviceModule& module, const Cancellation& cancellation) {
    const MappedFile ptx(session_.store.blob_path(module.ptx));
    object::PtxCutter cutter(ptx.text());
    std::map<std::string_view, std::string_view> texts = cutter.kernels();
    std::erase_if(texts, [&](const auto& kernel) {
      return kernel.first != show_.kernel && !contains(name_of(kernel.first), show_.kernel);
    });
    if (texts.empty()) return {};

    const TemporaryFolder scratch = session_.scratch();
    write_file(scratch.path() / "kernels.ptx", ptx.text());
    Arguments assembly = module.assembler;
    // Without a real architecture ptxas only checks the text.
    const bool is_assembled = module.architecture.starts_with("sm_");
    append(assembly, {"-v", "kernels.ptx", "-o", "kernels.cubin"});
    auto resources = read_resources(is_assembled ? run(assembly, scratch, cancellation) : "");
    const std::string sass =
        show_.sass && is_assembled
            ? run({find_disassembler(module), "--print-code", "kernels.cubin"}, scratch, cancellation)
            : "";
    ShownKernels kernels;
    for (const auto& [symbol, text] : texts) {
      kernels[{module.architecture, name_of(symbol)}] = {
          resources[std::string(symbol)], digest_without_places(cutter, symbol), std::string(show_.ptx ? text : ""),
          std::string(disassembly_of(symbol, sass))};
    }
    return kernels;
  }

  static std::string name_of(std::string_view symbol) {
    const std::string name = demangle(std::string(symbol)).value_or(std::string(symbol));
    return name.starts_with("void ") ? name.substr(5) : name;
  }

  [[nodiscard]] std::string find_disassembler(const DeviceModule& module) const {
    const fs::path beside = fs::path(module.assembler[0]).parent_path() / "nvdisasm";
    const auto found = can_execute(beside) ? beside : find_program("nvdisasm", session_.request.environment, "/");
    if (found) return *found;
    throw Error(
        ErrorKind::missing_tool,
        "nvdisasm is neither beside ptxas nor on PATH. Install it, as with `pip install nvidia-cuda-nvdisasm`, or "
        "ask for --ptx alone.");
  }

  std::string run(const Arguments& command, const TemporaryFolder& scratch, const Cancellation& cancellation) {
    const ProcessResult result = session_.executor.run({command, scratch.path(), session_.request.environment},
                                                       {.memory = std::uint64_t{512} << 20}, cancellation);
    std::string output = output_of(result, command[0]);
    if (!result.ok()) throw Error(ErrorKind::build_failed, output);
    return output;
  }

  Session& session_;
  const ShowOptions& show_;
  std::map<Digest, ShownKernels> known_;  // most modules are those of the build before
};

std::string row_of(std::string_view mark, const ShownKernels::key_type& key, const Resources& now,
                   const Resources& before) {
  std::string row = fmt::format("{:8} {:10}", mark, key.first);
  for (const auto figure : {&Resources::registers, &Resources::spill_stores, &Resources::spill_loads, &Resources::stack,
                            &Resources::shared}) {
    const auto growth = static_cast<std::int64_t>(now.*figure - before.*figure);
    const std::string cell = growth == 0 ? fmt::to_string(now.*figure) : fmt::format("{} ({:+})", now.*figure, growth);
    row += fmt::format(" {:>13}", key.first.starts_with("sm_") ? cell : "");
  }
  return fmt::format("{}  {}\n", row, key.second);
}

std::string table_of(const ShownKernels& now, const ShownKernels& before) {
  std::string table = fmt::format("{:8} {:10} {:>13} {:>13} {:>13} {:>13} {:>13}  kernel\n", "", "target", "registers",
                                  "spill stores", "spill loads", "stack", "shared");
  for (const auto& [key, kernel] : now) {
    const auto old = before.find(key);
    const bool is_new = old == before.end();
    table += row_of(is_new                            ? "new"
                    : old->second.code == kernel.code ? ""
                                                      : "changed",
                    key, kernel.used, is_new ? kernel.used : old->second.used);
  }
  for (const auto& [key, kernel] : before) {
    if (!now.contains(key)) table += row_of("gone", key, kernel.used, kernel.used);
  }
  return table;
}

}  // namespace

std::string show_kernels(std::string_view name, const ShowOptions& show, const BuildOptions& options) {
  const History history = require_history(name, options);
  const Request request = history.request_for_now();
  const Store store(options.store);
  Journal journal(options);
  Session session(request, options, store, journal, {});
  KernelReader reader(session, show);
  std::string tables;
  std::string code;
  for (const UnitReport& unit : history.units) {
    if (unit.device_object == Digest()) continue;
    const std::optional<ShownKernels> now = reader.read(unit.device_object);
    if (!now) {
      tables +=
          fmt::format("{}: the store has no PTX, as the file was compiled whole or lazily, or has been pruned\n\n",
                      unit.source.native());
    }
    if (!now || now->empty()) continue;
    tables += fmt::format("{}:\n{}\n", unit.source.native(),
                          table_of(*now, reader.read(unit.earlier_device_object).value_or(*now)));
    for (const auto& [key, kernel] : *now) {
      if (show.ptx) code += fmt::format("// PTX for {}: {}\n{}\n\n", key.first, key.second, trim(kernel.ptx));
      if (!kernel.sass.empty()) code += fmt::format("// SASS for {}: {}\n{}\n", key.first, key.second, kernel.sass);
    }
  }
  if (!tables.empty()) return tables + code;
  throw Error(ErrorKind::bad_value,
              show.kernel.empty()
                  ? fmt::format("no build of '{}' has made a CUDA kernel", name)
                  : fmt::format("'{0}' has no kernel with '{1}' in its name. `fatwood show {0}` lists them.", name,
                                show.kernel));
}

}  // namespace fatwood
