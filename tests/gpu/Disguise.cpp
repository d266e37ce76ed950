// Preloaded, it makes this machine look like another, as DISGUISE says. It prints a line when that first has an effect.
//
// wsl:        CUPTI's clock is CLOCK_MONOTONIC_RAW.
// driver-535: the driver cannot name a kernel for the library that times blocks.

#include <dlfcn.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>

namespace {

bool wears(std::string_view disguise)
{
    static const char* const chosen = std::getenv("DISGUISE");
    return chosen && disguise == chosen;
}

bool isCalledBy(void* address, std::string_view library)
{
    // Unlike dladdr(), this takes no lock of the loader's, while the caller may hold one of its own.
    dl_find_object place{};
    if (::_dl_find_object(address, &place) != 0 ||
        std::string_view(place.dlfo_link_map->l_name).find(library) == std::string_view::npos)
        return false;
    if (static std::atomic<bool> hasSaid = false; !hasSaid.exchange(true))
        std::fputs("disguised\n", stderr);
    return true;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept
{
    if (clock == CLOCK_REALTIME && wears("wsl") && isCalledBy(__builtin_return_address(0), "libcupti"))
        clock = CLOCK_MONOTONIC_RAW;
    return static_cast<int>(::syscall(SYS_clock_gettime, clock, time));
}

extern "C" void* dlsym(void* library, const char* name) noexcept
{
    using Lookup = void* (*)(void*, const char*);
    static const auto real = reinterpret_cast<Lookup>(::dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
    const std::string_view wanted = name;
    if ((wanted == "cuFuncGetName" || wanted == "cuKernelGetName") && wears("driver-535") &&
        isCalledBy(__builtin_return_address(0), "libwarpline-blocks"))
        return nullptr;
    return real(library, name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
