#include "core/import/Symbols.h"

#include "core/base/File.h"
#include "core/model/CallStack.h"
#include "core/model/Dictionary.h"
#include "core/model/FileStamps.h"
#include "core/model/Names.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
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

bool hasChecksum(const std::string& path, GElf_Word wanted)
{
    constexpr std::uint64_t piece = 1U << 20;
    const File file = File::openToRead(path);
    uLong checksum = 0;
    for (std::uint64_t offset = 0; offset < file.size(); offset += piece) {
        const std::string bytes = file.read(offset, std::min(piece, file.size() - offset));
        checksum = ::crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    }
    return checksum == wanted;
}

/// Looks where GDB does. libdw's own search would go on to ask the servers in DEBUGINFOD_URLS about each library, which
/// some systems set for everyone, and wait where there is no network.
int findDebugFile(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, const char* path,
                  const char* link, GElf_Word checksum, char** found) noexcept
try {
    const int byId = dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
    if (byId >= 0 || !path || !link)
        return byId;
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    for (const std::string& each :
         {(folder / link).native(), (folder / ".debug" / link).native(), "/usr/lib/debug" + (folder / link).native()}) {
        if (stampOf(each) && hasChecksum(each, checksum))
            return ::open(each.c_str(), O_RDONLY | O_CLOEXEC);
    }
    return -1;
} catch (const std::exception&) {
    return -1;
}

} // namespace

/// Finds what holds an address, among stretches that do not overlap.
template <typename Value>
class AddressMap {
public:
    void add(Dwarf_Addr start, Dwarf_Addr end, Value value) { m_entries.push_back({start, end, value}); }
    /// Of those that start together, the one that was added last holds.
    void sort() { std::ranges::stable_sort(m_entries, {}, &Entry::start); }
    Value* find(Dwarf_Addr address)
    {
        const auto after = std::ranges::upper_bound(m_entries, address, {}, &Entry::start);
        return after != m_entries.begin() && address < std::prev(after)->end ? &std::prev(after)->value : nullptr;
    }

private:
    struct Entry {
        Dwarf_Addr start;
        Dwarf_Addr end;
        Value value;
    };
    std::vector<Entry> m_entries;
};

class Symbols::Library {
public:
    /// The one that `frame` lies in.
    Library(const StackFrame& frame, Time builtByUnixNs)
    {
        const std::optional<FileStamp> stamp = stampOf(frame.library);
        if (!m_session || !stamp || (frame.buildId.empty() && stamp->changedUnixNs > builtByUnixNs))
            return;
        m_module = dwfl_report_elf(m_session.get(), frame.library.c_str(), frame.library.c_str(), -1, 0, true);
        dwfl_report_end(m_session.get(), nullptr, nullptr);
        if (m_module && !frame.buildId.empty() && frame.buildId != buildId())
            m_module = nullptr;
        if (m_module)
            listAddresses();
    }

    const std::vector<StackFrame>& framesAt(const StackFrame& raw)
    {
        const auto [entry, isNew] = m_known.try_emplace(raw.address, 1, raw);
        std::vector<StackFrame>& frames = entry->second;
        frames.back().buildId.clear();
        if (!isNew || !m_module)
            return frames;
        if (const char** name = m_functions.find(raw.address))
            frames.back().function = demangle(*name);
        Dwarf_Die* unit = m_units.find(raw.address - m_bias);
        Dwarf_Line* line = unit ? dwarf_getsrc_die(unit, raw.address - m_bias) : nullptr;
        if (int number = 0; line && dwarf_lineno(line, &number) == 0) {
            frames.back().file = textOr(dwarf_linesrc(line, nullptr, nullptr));
            frames.back().line = static_cast<std::uint32_t>(number);
            addInlined(*unit, raw.address - m_bias, frames);
        }
        return frames;
    }

private:
    /// libdw would go through all symbols for each address, and Clang writes no table of its units' addresses.
    void listAddresses()
    {
        // Global symbols come after local ones, and so hold among aliases.
        for (int index = 1, count = dwfl_module_getsymtab(m_module); index < count; ++index) {
            GElf_Sym symbol{};
            GElf_Addr start = 0;
            const char* name = dwfl_module_getsym_info(m_module, index, &symbol, &start, nullptr, nullptr, nullptr);
            if (name && symbol.st_size > 0 && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
                m_functions.add(start, start + symbol.st_size, name);
        }
        for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(m_module, unit, &m_bias)) != nullptr;) {
            std::array<Dwarf_Addr, 3> range{};
            auto& [base, start, end] = range;
            for (std::ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;)
                m_units.add(start, end, *unit);
        }
        m_functions.sort();
        m_units.sort();
    }

    std::string buildId() const
    {
        const unsigned char* bytes = nullptr;
        GElf_Addr address = 0;
        const int size = std::max(dwfl_module_build_id(m_module, &bytes, &address), 0);
        return fmt::format("{:02x}", fmt::join(bytes, bytes + size, ""));
    }

    static constexpr Dwfl_Callbacks callbacks{.find_elf = dwfl_build_id_find_elf,
                                              .find_debuginfo = findDebugFile,
                                              .section_address = dwfl_offline_section_address};

    std::unique_ptr<Dwfl, void (*)(Dwfl*)> m_session{dwfl_begin(&callbacks), dwfl_end};
    Dwfl_Module* m_module = nullptr;
    AddressMap<const char*> m_functions;
    AddressMap<Dwarf_Die> m_units;
    Dwarf_Addr m_bias = 0;
    std::map<std::uint64_t, std::vector<StackFrame>> m_known;
};

Symbols::Symbols(Time builtByUnixNs) : m_builtByUnixNs(builtByUnixNs) {}

Symbols::~Symbols() = default;

const std::vector<StackFrame>& Symbols::framesAt(const StackFrame& raw)
{
    std::unique_ptr<Library>& library = m_libraries[{raw.library, raw.buildId}];
    if (!library)
        library = std::make_unique<Library>(raw, m_builtByUnixNs);
    return library->framesAt(raw);
}

namespace {

/// `call` is the name of the call that the stack was taken in.
std::string resolveCallStack(Symbols& symbols, std::string_view stack, std::string_view call)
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
    for (const StackFrame& frame : raw)
        std::ranges::copy(symbols.framesAt(frame), std::back_inserter(frames));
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

} // namespace

void resolveStacks(Dictionary& dictionary, Time builtByUnixNs)
{
    Symbols symbols(builtByUnixNs);
    std::set<StringId> done{0};
    for (const Signature& signature : dictionary.signatures()) {
        if (done.insert(signature.stack.text).second)
            dictionary.replace(signature.stack.text,
                               resolveCallStack(symbols, dictionary.strings()[signature.stack.text],
                                                dictionary.strings()[signature.name]));
    }
}

} // namespace warpline
