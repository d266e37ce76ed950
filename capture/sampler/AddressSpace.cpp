#include "capture/sampler/AddressSpace.h"

#include "capture/sampler/Kernel.h"
#include "core/base/Matching.h"
#include "core/model/FileStamps.h"

#include <sstream>
#include <utility>

namespace warpline {

Binary& Binaries::of(int pid, const std::string& path, const std::string& identity)
{
    // In a container, the path may lead elsewhere.
    const std::string inner = "/proc/" + std::to_string(pid) + "/root" + path;
    const std::optional<FileStamp> there = stampOf(inner);
    // A file that is overwritten keeps its inode, and what we have mapped of it is no longer good.
    std::unique_ptr<Binary>& binary = m_all[{path, identity, there ? there->changedUnixNs : 0}];
    if (binary)
        return *binary;
    if (path == "[vdso]")
        return *(binary = std::make_unique<Binary>());
    const std::optional<FileStamp> here = stampOf(path);
    const bool isSame = !there || (here && here->size == there->size && here->changedUnixNs == there->changedUnixNs);
    return *(binary = std::make_unique<Binary>(isSame ? path : inner, path));
}

void AddressSpace::refresh(Time patience)
{
    if (!m_isStale ||
        unixNow() - m_readAt < std::max(m_wasOfNoHelp ? 0 : patience, std::min(50 * m_readingTime, second)))
        return;
    m_isStale = m_wasOfNoHelp = false;
    m_readAt = unixNow();
    const std::vector<Code*> before = std::exchange(m_code, {});
    std::istringstream lines(readProcFile("/proc/" + std::to_string(m_pid) + "/maps"));
    m_readingTime = unixNow() - m_readAt;
    for (std::string line; std::getline(lines, line);) {
        // "start-end r-xp offset device inode path"
        if (const std::size_t rights = line.find(' '); line.size() < rights + 4 || line[rights + 3] != 'x')
            continue;
        std::istringstream words(line);
        Code code;
        std::string skipped;
        char dash = 0;
        words >> std::hex >> code.start >> dash >> code.end >> skipped >> code.offset >> skipped >> code.identity >>
            std::ws;
        std::getline(words, code.path);
        if (code.path.starts_with("/dev/") || (!code.path.starts_with('/') && code.path != "[vdso]"))
            code.path.clear();
        const auto old = std::ranges::lower_bound(before, code.start, {}, &Code::start);
        const bool isKnown = old != before.end() && std::tie((*old)->start, (*old)->end, (*old)->identity) ==
                                                        std::tie(code.start, code.end, code.identity);
        m_code.push_back(isKnown ? *old : &m_known.emplace_back(std::move(code)));
    }
}

const AddressSpace::Code* AddressSpace::opened(Code& code)
{
    if (code.binary || code.path.empty())
        return &code;
    Binary& binary = m_binaries.of(m_pid, code.path, code.identity);
    code.binary = &binary;
    code.bias = code.start - binary.addressOfOffset(code.offset).value_or(code.offset);
    return &code;
}

const AddressSpace::Code* AddressSpace::codeAt(Address address)
{
    for (const bool isSecondLook : {false, true}) {
        if (isSecondLook)
            refresh(0);
        const auto after = std::ranges::upper_bound(m_code, address, {}, &Code::start);
        if (after != m_code.begin() && address < (*std::prev(after))->end)
            return opened(**std::prev(after));
    }
    m_wasOfNoHelp = true;
    return nullptr;
}

std::vector<const AddressSpace::Code*> AddressSpace::codeNamed(std::string_view prefix)
{
    std::vector<const Code*> found;
    for (Code* code : m_code) {
        if (fileNameOf(code->path).starts_with(prefix))
            found.push_back(opened(*code));
    }
    return found;
}

void ProcessMemory::forget()
{
    m_starts.clear();
}

void ProcessMemory::preload(Address from, std::size_t pages)
{
    const Address start = from - (from % pageSize);
    m_pages.resize(std::max(m_pages.size(), m_starts.size() + pages));
    const std::size_t copied = copyFromProcess(m_pid, start, &m_pages[m_starts.size()], pages * pageSize) / pageSize;
    for (std::size_t page = 0; page < copied; ++page)
        m_starts.push_back(start + (page * pageSize));
}

bool ProcessMemory::preload(Address snapshot, const Snapshot::Head& head)
{
    const std::size_t count = std::min<std::size_t>(head.pageCount, Snapshot::mostPages);
    m_pages.resize(std::max(m_pages.size(), count));
    m_starts.assign(head.starts.begin(), head.starts.begin() + count);
    ProcessWords words(m_pid);
    return head.version % 2 == 0 &&
           words.read(snapshot + offsetof(Snapshot, pages), m_pages.data(), count * pageSize) &&
           words.at(snapshot) == head.version;
}

const PagedMemory::Page* ProcessMemory::pageAt(Address start)
{
    if (m_last >= m_starts.size() || m_starts[m_last] != start)
        m_last = static_cast<std::size_t>(std::ranges::find(m_starts, start) - m_starts.begin());
    if (m_last == m_starts.size())
        preload(start, 1);
    return m_last < m_starts.size() ? &m_pages[m_last] : nullptr;
}

} // namespace warpline
