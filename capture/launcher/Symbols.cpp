#include "capture/launcher/Symbols.h"

#include "core/model/Names.h"
#include "core/store/Dictionary.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <span>

namespace warpline {
namespace {

using Scopes = std::unique_ptr<Dwarf_Die, void (*)(void*)>;

Dwarf_Word numberOf(Dwarf_Die& entry, unsigned name)
{
    Dwarf_Attribute attribute{};
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
    return value;
}

std::string textOr(const char* text)
{
    return text ? text : "";
}

/// Puts a frame for each function that is inlined at `address` before the last of `frames`, which has its line.
void addInlined(Dwarf_Die& unit, Dwarf_Addr address, std::vector<StackFrame>& frames)
{
    Dwarf_Die* found = nullptr;
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0 || dwarf_getscopes(&unit, address, &found) <= 0)
        return;
    const Scopes innermost(found, std::free);
    // Those go on into where the function was defined. These are the places that it was called from.
    const int count = dwarf_getscopes_die(innermost.get(), &found);
    const Scopes enclosing(count > 0 ? found : nullptr, std::free);
    for (Dwarf_Die& scope : std::span(enclosing.get(), static_cast<std::size_t>(std::max(count, 0)))) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        StackFrame caller = frames.back();
        caller.file = textOr(dwarf_filesrc(files, numberOf(scope, DW_AT_call_file), nullptr, nullptr));
        caller.line = static_cast<std::uint32_t>(numberOf(scope, DW_AT_call_line));
        frames.back().function = textOr(dwarf_diename(&scope));
        frames.push_back(std::move(caller));
    }
}

} // namespace

class Symbols::Library {
public:
    explicit Library(const std::string& path)
    {
        if (m_session)
            m_module = dwfl_report_elf(m_session.get(), path.c_str(), path.c_str(), -1, 0, true);
        if (m_module)
            dwfl_report_end(m_session.get(), nullptr, nullptr);
    }

    const std::vector<StackFrame>& framesAt(const StackFrame& raw)
    {
        const auto [entry, isNew] = m_known.try_emplace(raw.address, 1, raw);
        std::vector<StackFrame>& frames = entry->second;
        if (!isNew || !m_module)
            return frames;
        // Without a check of its size, the nearest exported symbol would pass for any hidden function.
        GElf_Off offset = 0;
        GElf_Sym symbol{};
        if (const char* name = dwfl_module_addrinfo(m_module, raw.address, &offset, &symbol, nullptr, nullptr, nullptr);
            name && offset < symbol.st_size)
            frames.back().function = demangle(name);
        // Clang writes no table of addresses, so the units are tried in turn.
        Dwarf_Addr bias = 0;
        for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(m_module, unit, &bias)) != nullptr;) {
            Dwarf_Line* line =
                dwarf_haspc(unit, raw.address - bias) == 1 ? dwarf_getsrc_die(unit, raw.address - bias) : nullptr;
            if (int number = 0; line && dwarf_lineno(line, &number) == 0) {
                frames.back().file = textOr(dwarf_linesrc(line, nullptr, nullptr));
                frames.back().line = static_cast<std::uint32_t>(number);
                addInlined(*unit, raw.address - bias, frames);
                break;
            }
        }
        return frames;
    }

private:
    static constexpr Dwfl_Callbacks callbacks{.find_elf = dwfl_build_id_find_elf,
                                              .find_debuginfo = dwfl_standard_find_debuginfo,
                                              .section_address = dwfl_offline_section_address};

    std::unique_ptr<Dwfl, void (*)(Dwfl*)> m_session{dwfl_begin(&callbacks), dwfl_end};
    Dwfl_Module* m_module = nullptr;
    std::map<std::uint64_t, std::vector<StackFrame>> m_known;
};

Symbols::Symbols()
{
    // Some systems set it for everyone. libdw would then ask a server about each library, and wait where there is none.
    ::unsetenv("DEBUGINFOD_URLS");
}

Symbols::~Symbols() = default;

std::string Symbols::resolve(std::string_view stack, std::string_view call)
{
    std::vector<StackFrame> raw = framesOf(stack);
    if (raw.empty() || raw.front().library == StackFrame::python)
        return std::string(stack);
    const bool hasSharedRuntime = stack.find("/libcudart.") != std::string_view::npos;
    const std::vector<StackFrame> whole = raw;
    dropCudaFrames(raw);
    // Linked statically, the runtime's function is then the first frame, even in a program without symbols. Not so if a
    // library such as cuBLAS made the call, through a runtime of its own.
    const auto isOfDriver = [](const StackFrame& frame) {
        return std::ranges::any_of(std::array{"/libcuda.", "/libcupti.", "/libwarpline"},
                                   [&](const char* name) { return frame.library.find(name) != std::string::npos; });
    };
    if (call.starts_with("cuda") && !hasSharedRuntime && raw.size() > 1 &&
        (raw.size() == whole.size() || isOfDriver(whole[whole.size() - raw.size() - 1])))
        raw.erase(raw.begin());

    std::vector<StackFrame> frames;
    for (const StackFrame& frame : raw) {
        std::unique_ptr<Library>& library = m_libraries[frame.library];
        if (!library)
            library = std::make_unique<Library>(frame.library);
        std::ranges::copy(library->framesAt(frame), std::back_inserter(frames));
    }
    const auto entry = std::ranges::find_if(
        frames, [&](const StackFrame& frame) { return parseCallName(bareName(frame.function)).name == call; });
    if (entry != frames.end() && entry + 1 != frames.end())
        frames.erase(frames.begin(), entry + 1);
    dropCudaFrames(frames);

    const auto main = std::ranges::find(frames, "main", &StackFrame::function);
    std::string resolved;
    for (const StackFrame& frame : std::span(frames.begin(), main == frames.end() ? main : main + 1))
        appendFrame(resolved, frame);
    return resolved;
}

void resolveStacks(Dictionary& dictionary)
{
    Symbols symbols;
    std::set<StringId> done{0};
    for (const Signature& signature : dictionary.signatures()) {
        if (done.insert(signature.stack).second)
            dictionary.replace(signature.stack, symbols.resolve(dictionary.strings()[signature.stack],
                                                                dictionary.strings()[signature.name]));
    }
}

} // namespace warpline
