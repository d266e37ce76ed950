set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# For sources whose loops gain much from it. CMake itself would pass over one that has moved.
function(warpline_vectorize)
    foreach(source IN LISTS ARGN)
        if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${source})
            message(FATAL_ERROR "There is no ${source} to vectorise")
        endif()
    endforeach()
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
endfunction()

# The programs find each other and their files by these relative paths (core/protocol/Installation.cpp).
set(WARPLINE_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(WARPLINE_LIB_DIR ${PROJECT_BINARY_DIR}/lib/warpline)
set(WARPLINE_DATA_DIR ${PROJECT_BINARY_DIR}/share/warpline)

# Libraries that are packed for another machine go here. LD_LIBRARY_PATH would hand them to the target as well.
set(CMAKE_BUILD_RPATH $ORIGIN/../lib/warpline/bundled)

# Most of a build's time goes into headers, so several sources are compiled as one. Names in anonymous namespaces must
# therefore differ within a target.
option(CMAKE_UNITY_BUILD "Compile several sources at once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12 CACHE STRING "How many; 0 for all of a target's")

find_program(WARPLINE_CCACHE ccache)
if(WARPLINE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # Unity sources lie in the build folder. With relative paths, all such folders share their objects.
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${WARPLINE_CCACHE})
endif()

# Designated initialisers that leave the other members at their defaults are the project's way to build a value.
add_compile_options(
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wnon-virtual-dtor -Woverloaded-virtual
    -Wno-missing-field-initializers -ffunction-sections -fdata-sections
    $<$<BOOL:${WARPLINE_WARNINGS_AS_ERRORS}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict) # GCC 12 raises it falsely on `"text" + std::string`.
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_compile_options(-mprfchw) # Prefetches for writing. Processors that lack them take them for no-ops.
endif()
add_link_options(LINKER:--as-needed LINKER:--gc-sections)

set(WARPLINE_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=")
if(WARPLINE_SANITIZERS)
    add_compile_options(-g1 -fsanitize=${WARPLINE_SANITIZERS} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${WARPLINE_SANITIZERS})
endif()
