add_subdirectory(cli)
if(WARPLINE_HAVE_QT)
    add_subdirectory(gui)
endif()
