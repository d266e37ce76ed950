# warpline_cuda_program(NAME SOURCE FOLDER [NVCC-OPTION...]) builds FOLDER/NAME with nvcc.
#
# CMake's own CUDA language is not enabled, so that a toolkit that dislikes the host compiler, or a missing nvcc, costs
# only these programs. They hold code for Turing to Hopper, and PTX for whatever comes later.
set(warpline_nvcc_options -O2 -std=c++17 -lineinfo -ccbin ${CMAKE_CXX_COMPILER} -I${PROJECT_SOURCE_DIR}
    -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
    -gencode=arch=compute_75,code=compute_75 -Xcompiler=-Wall,-Wextra,-pthread -ldl)
if(WARPLINE_WARNINGS_AS_ERRORS)
    list(APPEND warpline_nvcc_options -Werror=all-warnings -Xcompiler=-Werror)
endif()

if(NOT WARPLINE_HAVE_NVCC)
    file(WRITE ${PROJECT_BINARY_DIR}/CMakeFiles/nvcc-check.cu "#include <nvtx3/nvToolsExt.h>\nint main() {}\n")
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${warpline_nvcc_options} nvcc-check.cu -o nvcc-check
        WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/CMakeFiles
        RESULT_VARIABLE nvcc_status OUTPUT_VARIABLE nvcc_output ERROR_VARIABLE nvcc_output)
    if(nvcc_status EQUAL 0)
        set(WARPLINE_HAVE_NVCC ON CACHE INTERNAL "nvcc builds programs")
    else()
        message(STATUS "Warpline: NOT building the demo program: nvcc does not work here: ${nvcc_output}")
    endif()
endif()

function(warpline_cuda_program name source folder)
    add_custom_command(OUTPUT ${folder}/${name}
        COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${warpline_nvcc_options} ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${ARGN}
            -MD -MF ${CMAKE_CURRENT_BINARY_DIR}/${name}.d -o ${folder}/${name}
        DEPENDS ${source}
        DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${name}.d
        COMMENT "Building CUDA program ${name}"
        VERBATIM)
    add_custom_target(cuda-${name} ALL DEPENDS ${folder}/${name})
endfunction()
