#include "app/cli/Arguments.h"
#include "app/cli/Terminal.h"

namespace warpline {

static int run(const Answered& answered)
{
    return answered.status;
}

} // namespace warpline

int main(int argc, char** argv)
{
    try {
        return std::visit([](const auto& request) { return warpline::run(request); },
                          warpline::parseArguments({argv + 1, argv + argc}));
    } catch (const std::exception& error) {
        warpline::say(error.what());
        return warpline::failureStatus;
    }
}
