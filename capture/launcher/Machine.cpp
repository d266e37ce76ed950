#include "capture/launcher/Machine.h"

#include "capture/CaptureSettings.h"
#include "capture/launcher/LibraryCall.h"
#include "capture/launcher/ProcessTree.h"
#include "capture/launcher/Target.h"
#include "core/model/CommandLine.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

namespace warpline {
namespace {

namespace fs = std::filesystem;

// The little that we need of the driver's interface is spelt out here, so that `doctor` works in a build without CUDA.
constexpr int errorNoDevice = 100;
constexpr int errorStubLibrary = 34;
constexpr int attributeComputeMajor = 75;
constexpr int attributeComputeMinor = 76;

VisibleGpu describeGpu(void* driver, int index)
{
    VisibleGpu gpu{.index = index};
    int device = 0;
    std::array<char, 256> name{};
    callIn(driver, "cuDeviceGet", &device, index);
    callIn(driver, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
    callIn(driver, "cuDeviceGetAttribute", &gpu.computeMajor, attributeComputeMajor, device);
    callIn(driver, "cuDeviceGetAttribute", &gpu.computeMinor, attributeComputeMinor, device);
    gpu.name = name.data();
    return gpu;
}

std::string libraryIn(const std::vector<std::string>& folders, const std::vector<std::string>& names)
{
    for (const std::string& folder : folders) {
        for (const std::string& name : names) {
            std::error_code ignored;
            if (const fs::path path = fs::path(folder) / name; !folder.empty() && fs::is_regular_file(path, ignored))
                return fs::absolute(path);
        }
    }
    return {};
}

std::vector<std::string> libraryFoldersOf(const fs::path& toolkit)
{
    if (toolkit.empty())
        return {};
    return {toolkit / "lib64",
            toolkit / "extras/CUPTI/lib64",
            toolkit / "lib",
            toolkit / "lib/x86_64-linux-gnu",
            toolkit / "lib/aarch64-linux-gnu",
            toolkit / "compute-sanitizer"};
}

/// Where pip puts NVIDIA's wheels, and conda its packages, in the environments that a program is likely to use.
std::vector<std::string> pythonLibraryFolders(const std::vector<std::string>& environment, const std::string& program)
{
    const auto variable = [&](const char* name) { return variableFor(environment, name).value_or(""); };
    // The links in a virtual environment lead out of it, so they are not followed.
    const auto prefixOf = [&](const std::string& name) {
        return fs::path(name.find('/') == std::string::npos ? findOnPath(name, variable("PATH")) : name)
            .parent_path()
            .parent_path();
    };
    std::vector<std::string> folders;
    for (const fs::path& prefix :
         {prefixOf(program), fs::path(variable("VIRTUAL_ENV")), fs::path(variable("CONDA_PREFIX")), prefixOf("python3"),
          fs::path(variable("HOME")) / ".local"}) {
        std::error_code error;
        for (fs::directory_iterator each(prefix / "lib", error), end; !prefix.empty() && !error && each != end;
             each.increment(error)) {
            if (!each->path().filename().string().starts_with("python3"))
                continue;
            for (const char* wheel : {"cu13", "cuda_cupti"})
                folders.push_back(each->path() / "site-packages/nvidia" / wheel / "lib");
        }
        if (fs::is_directory(prefix / "conda-meta", error))
            folders.push_back(prefix / "lib");
    }
    return folders;
}

/// Folders with a toolkit's libraries, and how each list of them was come by.
std::vector<std::pair<std::vector<std::string>, const char*>> libraryPlaces(const std::vector<std::string>& environment,
                                                                            const std::string& program = {})
{
    const auto variable = [&](const char* name) { return variableFor(environment, name).value_or(""); };
    std::error_code ignored;
    const fs::path nvcc = fs::canonical(findOnPath("nvcc", variable("PATH")), ignored);
    return {
        {libraryFoldersOf(variable("CUDA_HOME")), "CUDA_HOME"},
        {libraryFoldersOf(variable("CUDA_PATH")), "CUDA_PATH"},
        {libraryFoldersOf(nvcc.parent_path().parent_path()), "nvcc on PATH"},
        {splitList(variable("LD_LIBRARY_PATH"), ':'), "LD_LIBRARY_PATH"},
        {pythonLibraryFolders(environment, program), "the Python environment"},
        {libraryFoldersOf(WARPLINE_BUILD_TOOLKIT), "the toolkit that built Warpline"},
        {libraryFoldersOf("/usr/local/cuda"), "the usual place"},
        {libraryFoldersOf("/usr"), "the system's libraries"},
    };
}

bool isAdministrator()
{
    constexpr unsigned long long sysAdmin = 1ULL << 21;
    constexpr unsigned long long perfMon = 1ULL << 38;
    return (statusMask("self", "CapEff:") & (sysAdmin | perfMon)) != 0;
}

} // namespace

Driver probeDriver()
{
    Driver driver;
    void* library = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    const int result = library ? callIn(library, "cuInit", 0U) : errorStubLibrary;
    if (result == errorStubLibrary)
        return driver;
    callIn(library, "cuDriverGetVersion", &driver.cudaVersion);
    if (result != 0 && result != errorNoDevice) {
        const char* name = nullptr;
        callIn(library, "cuGetErrorName", result, &name);
        driver.error = name ? name : fmt::format("error {}", result);
        driver.state = Driver::State::Failing;
        return driver;
    }
    int count = 0;
    callIn(library, "cuDeviceGetCount", &count);
    for (int index = 0; index < count; ++index)
        driver.gpus.push_back(describeGpu(library, index));
    driver.state = count > 0 ? Driver::State::Ready : Driver::State::NoGpu;
    return driver;
}

std::optional<CuptiLocation> findCupti(const std::vector<std::string>& environment, const std::string& program)
{
    // What the user named is used even if it is wrong, so that the mistake is reported and not hidden.
    if (const std::string named = variableFor(environment, "WARPLINE_CUPTI").value_or(""); !named.empty())
        return CuptiLocation{fs::absolute(named), "WARPLINE_CUPTI"};

    for (const auto& [folders, description] : libraryPlaces(environment, program)) {
        if (std::string path = libraryIn(folders, cuptiLibraryNames()); !path.empty())
            return CuptiLocation{std::move(path), description};
    }
    return std::nullopt;
}

std::string findSanitizer(const std::vector<std::string>& environment)
{
    if (const std::string named = variableFor(environment, "WARPLINE_SANITIZER").value_or(""); !named.empty())
        return fs::absolute(named);
    for (const auto& [folders, description] : libraryPlaces(environment)) {
        if (std::string path = libraryIn(folders, {"libsanitizer-public.so"}); !path.empty())
            return path;
    }
    return {};
}

CuptiVersion probeCupti(const std::string& path)
{
    CuptiVersion cupti;
    void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        cupti.error = ::dlerror();
    else if (callIn(library, "cuptiGetVersion", &cupti.version) != 0)
        cupti.error = "it does not tell its version";
    return cupti;
}

int cudaVersionOfCupti(unsigned version)
{
    // From CUDA 13 on the number spells the release: 130201. Before, it counted releases, and 12.0 and 12.1 share 18.
    constexpr unsigned firstSpelt = 130000;
    if (version >= firstSpelt)
        return static_cast<int>((version / 10000 * 1000) + (version / 100 % 100 * 10));
    constexpr std::array<std::pair<unsigned, int>, 9> releases{{{27, 12090},
                                                                {26, 12080},
                                                                {24, 12060},
                                                                {23, 12050},
                                                                {22, 12040},
                                                                {21, 12030},
                                                                {20, 12020},
                                                                {18, 12000},
                                                                {0, 11000}}};
    return std::ranges::find_if(releases, [&](const auto& release) { return version >= release.first; })->second;
}

CounterAccess probeCounterAccess()
{
    std::ifstream parameters("/proc/driver/nvidia/params");
    for (std::string key; parameters >> key;) {
        if (int adminOnly = 0; key == "RmProfilingAdminOnly:" && parameters >> adminOnly)
            return adminOnly == 0 || isAdministrator() ? CounterAccess::Allowed : CounterAccess::AdminOnly;
    }
    return CounterAccess::Unknown;
}

std::string restrictToGpu(const std::optional<std::string>& visible, unsigned index)
{
    if (!visible)
        return std::to_string(index);
    // CUDA stops reading the list at the first entry that is no GPU, such as -1.
    std::vector<std::string> allowed = splitList(*visible, ',');
    allowed.erase(
        std::ranges::find_if(allowed, [](const std::string& entry) { return entry.empty() || entry.starts_with('-'); }),
        allowed.end());
    if (index >= allowed.size()) {
        throw Error(fmt::format("there is no GPU {}: CUDA_VISIBLE_DEVICES={} allows {}, and --gpu counts them from 0",
                                index, *visible, allowed.size()));
    }
    return allowed[index];
}

} // namespace warpline
