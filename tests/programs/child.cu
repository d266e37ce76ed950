// Launches 3 kernels, forks a child that just exits, and starts itself as a child that launches 11.

#include "tests/programs/Checked.h"

#include <sys/wait.h>
#include <unistd.h>

#include <initializer_list>

__global__ void inParent() {}
__global__ void inChild() {}

int main(int argc, char** argv)
{
    const bool isChild = argc > 1;
    for (int launch = 0; launch < (isChild ? 11 : 3); ++launch)
        (isChild ? inChild : inParent)<<<1, 1>>>();
    check(cudaDeviceSynchronize());
    if (isChild)
        return 0;
    for (const bool execs : {false, true}) {
        if (fork() == 0) {
            if (execs)
                execl(argv[0], argv[0], "child", nullptr);
            return execs ? 1 : 0;
        }
        int status = 0;
        wait(&status);
        check(status);
    }
}
