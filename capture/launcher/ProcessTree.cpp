#include "capture/launcher/ProcessTree.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cctype>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

namespace warpline {
namespace {

std::multimap<int, int> livingChildrenByParent()
{
    namespace fs = std::filesystem;
    std::multimap<int, int> children;
    std::error_code error;
    for (fs::directory_iterator entry("/proc", error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (std::isdigit(static_cast<unsigned char>(entry->path().filename().native().front())) == 0)
            continue;
        // "pid (name) state parent ...", where the name may hold anything.
        std::ifstream file(entry->path() / "stat");
        std::string status;
        std::getline(file, status, '\0');
        std::istringstream afterName(status.substr(status.rfind(')') + 1));
        const std::vector<std::string> fields{std::istream_iterator<std::string>(afterName), {}};
        constexpr std::size_t state = 0;
        constexpr std::size_t parent = 1;
        constexpr std::size_t threads = 17;
        // A process whose main thread has ended shows as a zombie while its other threads run.
        if (fields.size() > threads && (fields[state] != "Z" || fields[threads] != "1"))
            children.emplace(std::stoi(fields[parent]), std::stoi(status));
    }
    return children;
}

} // namespace

OrphanAdoption::OrphanAdoption()
{
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

OrphanAdoption::~OrphanAdoption()
{
    ::prctl(PR_SET_CHILD_SUBREAPER, 0);
}

void OrphanAdoption::reapAllBut(int target)
{
    for (;;) {
        siginfo_t ended{};
        if (::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0 || ended.si_pid == target)
            return;
        ::waitpid(ended.si_pid, nullptr, 0);
    }
}

std::vector<int> descendants()
{
    std::multimap<int, int> children = livingChildrenByParent();
    std::vector<int> found{::getpid()};
    for (std::size_t next = 0; next < found.size(); ++next) {
        while (const auto child = children.extract(found[next]))
            found.push_back(child.mapped());
    }
    found.erase(found.begin());
    return found;
}

std::uint64_t statusMask(const std::string& process, std::string_view key)
{
    std::ifstream status("/proc/" + process + "/status");
    for (std::string word; status >> word;) {
        if (std::uint64_t mask = 0; word == key && status >> std::hex >> mask)
            return mask;
    }
    return 0;
}

} // namespace warpline
