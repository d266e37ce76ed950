#pragma once

#include "capture/sampler/Binary.h"
#include "capture/stacks/Snapshot.h"

#include <deque>
#include <map>

namespace warpline {

/// Each is read once, for all processes.
class Binaries {
public:
    /// `identity` tells the file from others that have had its path.
    Binary& of(int pid, const std::string& path, const std::string& identity);

private:
    std::map<std::tuple<std::string, std::string, Time>, std::unique_ptr<Binary>> m_all;
};

/// The code that a process has mapped.
class AddressSpace {
public:
    struct Code {
        Address start = 0;
        Address end = 0;
        std::uint64_t offset = 0;
        std::string path; ///< Empty for code that was compiled while it ran.
        std::string identity;
        Binary* binary = nullptr; ///< Null until it is needed.
        Address bias = 0;         ///< To be subtracted for the binary's addresses.
    };

    AddressSpace(int pid, Binaries& binaries) : m_pid(pid), m_binaries(binaries) {}

    /// The process has mapped or unmapped something, so an address that is not known is worth a new look.
    void mayHaveChanged() { m_isStale = true; }
    /// Null if there is no code at that address.
    const Code* codeAt(Address address);
    /// Those whose file's name begins like this.
    std::vector<const Code*> codeNamed(std::string_view prefix);
    /// Not again within `patience`, and for a large process, whose list takes milliseconds to read, less often still.
    void refresh(Time patience);
    /// Grows whenever the list of code changes.
    std::size_t edition() const { return m_known.size(); }

private:
    const Code* opened(Code& code);

    int m_pid;
    Binaries& m_binaries;
    std::deque<Code> m_known;  ///< They stay where they are.
    std::vector<Code*> m_code; ///< In order.
    bool m_isStale = true;
    bool m_wasOfNoHelp = false; ///< An address was not in the list.
    Time m_readAt = 0;
    Time m_readingTime = 0;
};

/// Another process's memory. Each page is read once, so that it stays as it was until forget().
class ProcessMemory final : public PagedMemory {
public:
    explicit ProcessMemory(int pid) : m_pid(pid) {}

    void forget();
    /// Reads those of these pages that there are, at one moment.
    void preload(Address from, std::size_t pages);
    /// Takes the pages of a snapshot in place of the live ones. False if it was being written.
    bool preload(Address snapshot, const Snapshot::Head& head);

private:
    const Page* pageAt(Address start) override;

    int m_pid;
    std::vector<Page> m_pages; ///< Only grows.
    std::vector<Address> m_starts;
    std::size_t m_last = 0;
};

/// The same without pages, for a few words.
class ProcessWords final : public Memory {
public:
    explicit ProcessWords(int pid) : m_pid(pid) {}
    bool read(Address from, void* out, std::size_t size) override
    {
        return copyFromProcess(m_pid, from, out, size) == size;
    }

private:
    int m_pid;
};

} // namespace warpline
