if(WARPLINE_HAVE_NVCC)
    warpline_cuda_program(demo demo.cu ${WARPLINE_LIB_DIR} -g)
endif()
configure_file(demo.wlt ${WARPLINE_DATA_DIR}/demo.wlt COPYONLY)
