#pragma once

#include "core/store/TraceFormat.h"

#include <map>
#include <mutex>

namespace warpline {

struct LastCommit {
    Directory directory;
    std::uint64_t end = 0; ///< The offset after its footer.
};

/// The last intact commit of a trace file, without the sections that this release does not know. Throws if there is
/// none, or if such a section is essential.
LastCommit findLastCommit(const File& file);

/// The unpacked payload of a section. Throws DamagedData.
std::string readSection(const File& file, const Section& section);

/// The strings or signatures of a trace. A page is read when it is first needed and then kept, so references stay
/// valid. Safe to use from several threads.
template <typename Entry>
class PagedEntries {
public:
    void addPage(const Section& section) { m_pages[section.first].section = section; }

    const Entry& at(const File& file, std::uint32_t id) const
    {
        auto page = m_pages.upper_bound(id);
        if (page != m_pages.begin()) {
            --page;
            const std::vector<Entry>& entries = load(file, page->second);
            if (id - page->first < entries.size())
                return entries[id - page->first];
        }
        throw DamagedData("an event refers to a name that is not there");
    }

    std::size_t size(const File& file) const
    {
        return m_pages.empty() ? 0 : m_pages.rbegin()->first + load(file, m_pages.rbegin()->second).size();
    }

private:
    struct LazyPage {
        Section section;
        mutable std::vector<Entry> entries;
    };

    const std::vector<Entry>& load(const File& file, const LazyPage& page) const
    {
        const std::scoped_lock lock(m_mutex);
        if (page.entries.empty())
            page.entries = decodeFields<Page<Entry>>(readSection(file, page.section)).entries;
        return page.entries;
    }

    std::map<std::uint32_t, LazyPage> m_pages;
    mutable std::mutex m_mutex;
};

} // namespace warpline
