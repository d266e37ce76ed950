add_library(warpline_sampler STATIC
    AddressSpace.cpp Binary.cpp HostSampler.cpp Kernel.cpp SampledProcess.cpp SampleWriter.cpp StackReader.cpp
    ThreadHistory.cpp Unwinding.cpp)
target_link_libraries(warpline_sampler PUBLIC warpline_stacks warpline_capture_settings warpline_core PRIVATE PkgConfig::dw)
