#pragma once

/// Makes up a launch call and its kernel.
extern "C" void standInLaunch(const char* name);
/// Stands for cudaProfilerStart and cudaProfilerStop.
extern "C" void standInProfiler(bool starts);
/// As cuCtxSynchronize.
extern "C" void standInSynchronize();
