#include "capture/collector/operators/HookLoader.h"

#include "core/base/CommandLine.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>

namespace warpline {
namespace {

std::string outputOfCommand(const std::vector<std::string>& command)
{
    // NOLINTNEXTLINE(cert-env33-c): its words are quoted.
    const std::unique_ptr<FILE, int (*)(FILE*)> pipe(::popen((joinCommand(command) + " </dev/null").c_str(), "re"),
                                                     ::pclose);
    std::string output;
    for (std::array<char, 1024> piece{}; pipe && std::feof(pipe.get()) == 0;) {
        output.append(piece.data(), std::fread(piece.data(), 1, piece.size(), pipe.get()));
        if (std::ferror(pipe.get()) != 0 && errno != EINTR)
            break;
    }
    return output;
}

std::string pathOfBuildScript()
{
    Dl_info self{};
    ::dladdr(reinterpret_cast<void*>(&startPyTorchHooks), &self);
    return std::filesystem::path(self.dli_fname).replace_filename("pytorch/build-hooks");
}

void loadHooks(const std::string& path, const hooks::Listener& told)
{
    void* library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (void* start = library ? ::dlsym(library, hooks::startName) : nullptr)
        reinterpret_cast<hooks::Start>(start)(&told);
    else
        told.warn((std::string("Operators were not recorded: ") + ::dlerror() + ".")
                      .c_str()); // NOLINT(concurrency-mt-unsafe)
}

} // namespace

bool startPyTorchHooks(const hooks::Listener& told)
{
    void* torch = ::dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
    const link_map* loaded = nullptr;
    if (!torch || ::dlinfo(torch, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0)
        return false;
    // A function that takes a std::string, as it is called where that is the old one.
    const bool hasOldAbi = ::dlsym(torch, "_ZN3c106detail14torchCheckFailEPKcS2_jRKSs") != nullptr;
    const std::string output = outputOfCommand({"sh", pathOfBuildScript(), loaded->l_name, hasOldAbi ? "0" : "1"});
    if (output.empty())
        told.warn(("Operators were not recorded: " + pathOfBuildScript() + " could not be run.").c_str());
    for (const std::string& line : splitList(output, '\n')) {
        const std::string rest = line.substr(line.find(' ') + 1);
        if (line.starts_with("library "))
            loadHooks(rest, told);
        else if (line.starts_with("warning "))
            told.warn(rest.c_str());
    }
    return true;
}

} // namespace warpline
