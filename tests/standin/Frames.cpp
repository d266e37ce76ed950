// Built without optimisation, so that each function needs its frame pointer to be unwound. It sleeps in one whose
// variables are full of old return addresses.

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <ctime>

namespace {

int litter(int depth)
{
    return depth == 0 ? 0 : 1 + litter(depth - 1);
}

void inner()
{
    [[maybe_unused]] std::array<char, 1000> untouched;
    const timespec time{0, 300'000'000};
    ::syscall(SYS_nanosleep, &time, nullptr);
}

void outer()
{
    litter(100);
    inner();
}

} // namespace

int main()
{
    outer();
}
