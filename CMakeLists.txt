cmake_minimum_required(VERSION 3.25)
project(Warpline VERSION 0.1.0 DESCRIPTION "A visual profiler for CUDA" LANGUAGES CXX)

option(WARPLINE_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(WARPLINE_TESTS "Build the tests and benchmarks" OFF)
set(WARPLINE_CAPTURE AUTO CACHE STRING "Build the collector, which needs the CUDA toolkit: AUTO, ON or OFF")
set(WARPLINE_GUI AUTO CACHE STRING "Build the window, which needs Qt 6: AUTO, ON or OFF")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(core)
add_subdirectory(capture)
if(WARPLINE_HAVE_QT)
    add_subdirectory(widgets)
endif()
add_subdirectory(app)
add_subdirectory(resources)
