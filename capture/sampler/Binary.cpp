#include "capture/sampler/Binary.h"

#include "core/base/File.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gelf.h>
#include <sys/auxv.h>

namespace warpline {
namespace {

#if defined(__x86_64__)
constexpr unsigned stackRegister = 7;
constexpr unsigned frameRegister = 6;
#else
constexpr unsigned stackRegister = 31;
constexpr unsigned frameRegister = 29;
#endif

/// Compilers need no more than a register, an offset and one load, apart from the stubs that call into libraries.
UnwindRule::Place placeOfExpression(std::span<const Dwarf_Op> operations)
{
    using Base = UnwindRule::Base;
    const auto inRegister = [](Dwarf_Word number, Dwarf_Word offset) {
        const Base base = number == stackRegister ? Base::Stack : (number == frameRegister ? Base::Frame : Base::None);
        return UnwindRule::Place{base, static_cast<std::int64_t>(offset)};
    };
    UnwindRule::Place place;
    for (const Dwarf_Op& each : operations) {
        if (each.atom == DW_OP_call_frame_cfa)
            place = {Base::CallersStack};
        else if (each.atom == DW_OP_bregx)
            place = inRegister(each.number, each.number2);
        else if (each.atom >= DW_OP_breg0 && each.atom <= DW_OP_breg31)
            place = inRegister(each.atom - DW_OP_breg0, each.number);
        else if (each.atom == DW_OP_plus_uconst && !place.isIndirect)
            place.offset += static_cast<std::int64_t>(each.number);
        else if (each.atom == DW_OP_deref && !place.isIndirect)
            place.isIndirect = true;
        else
            return {};
    }
    return place;
}

UnwindRule ruleOfFrame(Dwarf_Frame* frame)
{
    UnwindRule rule;
    std::array<Dwarf_Op, 3> room{};
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_cfa(frame, &operations, &count) == 0)
        rule.callersStack = placeOfExpression({operations, count});
    if (dwarf_frame_register(frame, frameRegister, room.data(), &operations, &count) == 0)
        rule.framePointer = placeOfExpression({operations, count});
    const int returnRegister = dwarf_frame_info(frame, nullptr, nullptr, &rule.returnsFromSignal);
    if (dwarf_frame_register(frame, returnRegister, room.data(), &operations, &count) == 0) {
        rule.returnAddress = placeOfExpression({operations, count});
        rule.isOutermost = count == 0 && operations != nullptr;
    }
    return rule;
}

std::vector<GElf_Phdr> segmentsOf(Elf* elf)
{
    std::vector<GElf_Phdr> segments;
    for (GElf_Phdr next{}; gelf_getphdr(elf, static_cast<int>(segments.size()), &next);)
        segments.push_back(next);
    return segments;
}

} // namespace

Binary::Binary(const std::string& source, std::string path) : m_source(source), m_path(std::move(path))
{
    elf_version(EV_CURRENT);
    if (const Descriptor file(::open(source.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)); file) {
        m_elf = elf_begin(file.get(), ELF_C_READ_MMAP, nullptr);
        elf_cntl(m_elf, ELF_C_FDDONE);
    }
    readHeaders();
}

Binary::Binary() : m_source("[vdso]"), m_path(m_source), m_image(16 * PagedMemory::pageSize, '\0')
{
    elf_version(EV_CURRENT);
    m_image.resize(copyFromProcess(::getpid(), ::getauxval(AT_SYSINFO_EHDR), m_image.data(), m_image.size()));
    m_elf = elf_memory(m_image.data(), m_image.size());
    readHeaders();
}

Binary::~Binary()
{
    dwarf_cfi_end(m_callFrames);
    elf_end(m_elf);
}

void Binary::readHeaders()
{
    if (!m_elf || gelf_getclass(m_elf) != ELFCLASS64)
        return;
    m_callFrames = dwarf_getcfi_elf(m_elf);
    const void* id = nullptr;
    const ssize_t idSize = std::max<ssize_t>(dwelf_elf_gnu_build_id(m_elf, &id), 0);
    m_buildId = fmt::format(
        "{:02x}", fmt::join(std::span(static_cast<const std::uint8_t*>(id), static_cast<std::size_t>(idSize)), ""));

    // Linkers write the table that finds a function's call-frame information in this one form.
    constexpr std::string_view usualForm = "\x01\x1B\x03\x3B";
    constexpr std::size_t headSize = 12;
    std::size_t size = 0;
    const char* bytes = elf_rawfile(m_elf, &size);
    for (const GElf_Phdr& segment : segmentsOf(m_elf)) {
        if (segment.p_type != PT_GNU_EH_FRAME || segment.p_offset > size || segment.p_offset % 4 != 0)
            continue;
        const std::string_view table = std::string_view(bytes, size).substr(segment.p_offset, segment.p_filesz);
        if (table.size() < headSize || !table.starts_with(usualForm))
            continue;
        m_functionsBase = segment.p_vaddr;
        m_functions = {reinterpret_cast<const std::array<std::int32_t, 2>*>(table.data() + headSize),
                       std::min<std::size_t>((table.size() - headSize) / 8,
                                             *reinterpret_cast<const std::uint32_t*>(table.data() + 8))};
    }
}

std::optional<Address> Binary::addressOfOffset(std::uint64_t offset) const
{
    const auto page = static_cast<std::uint64_t>(::getpagesize());
    for (const GElf_Phdr& segment : segmentsOf(m_elf)) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && offset >= segment.p_offset / page * page &&
            offset < segment.p_offset + segment.p_filesz)
            return segment.p_vaddr - segment.p_offset + offset;
    }
    return std::nullopt;
}

Binary::Symbol Binary::exported(std::string_view name) const
{
    for (Elf_Scn* section = nullptr; m_elf && (section = elf_nextscn(m_elf, section)) != nullptr;) {
        GElf_Shdr header{};
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        Elf_Data* symbols = elf_getdata(section, nullptr);
        GElf_Sym symbol{};
        for (int index = 0; gelf_getsym(symbols, index, &symbol); ++index) {
            const char* own = elf_strptr(m_elf, header.sh_link, symbol.st_name);
            if (own && symbol.st_shndx != SHN_UNDEF && own == name)
                return {symbol.st_value, symbol.st_value + symbol.st_size};
        }
    }
    return {};
}

const UnwindRule& Binary::ruleAt(Address address)
{
    const auto [entry, isNew] = m_rules.try_emplace(address);
    if (Dwarf_Frame* frame = nullptr; isNew && m_callFrames && dwarf_cfi_addrframe(m_callFrames, address, &frame) == 0)
        entry->second = ruleOfFrame(std::unique_ptr<Dwarf_Frame, void (*)(void*)>(frame, std::free).get());
    return entry->second;
}

Address Binary::startOfFunction(Address address) const
{
    const auto startOf = [&](const std::array<std::int32_t, 2>& entry) {
        return m_functionsBase + static_cast<Address>(entry[0]);
    };
    const auto after = std::ranges::upper_bound(m_functions, address, {}, startOf);
    return after == m_functions.begin() ? 0 : startOf(*std::prev(after));
}

const StackFrame* Binary::frameAt(Address address)
{
    const auto [entry, isNew] = m_frames.try_emplace(address);
    if (isNew)
        entry->second = {.library = m_source, .address = address, .buildId = m_buildId};
    return &entry->second;
}

} // namespace warpline
