# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The program describes its own options, so these two cannot fall behind it.
add_custom_command(TARGET statsreduce_cli POST_BUILD
                   COMMAND statsreduce_cli --man-page > "${PROJECT_BINARY_DIR}/statsreduce.1"
                   COMMAND statsreduce_cli --bash-completion > "${PROJECT_BINARY_DIR}/statsreduce.bash")
configure_file("${PROJECT_SOURCE_DIR}/configs/statsreduce.module.in" statsreduce.module @ONLY)
write_basic_package_version_file(statsreduce-config-version.cmake COMPATIBILITY SameMajorVersion)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/statsreduce")
install(TARGETS statsreduce_cli)
install(TARGETS statsreduce EXPORT targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT targets NAMESPACE statsreduce:: FILE statsreduce-config.cmake DESTINATION "${package_folder}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/statsreduce-config-version.cmake" DESTINATION "${package_folder}")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" TYPE INCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/statsreduce.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${PROJECT_BINARY_DIR}/statsreduce.bash" RENAME statsreduce
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/statsreduce.module" RENAME "${PROJECT_VERSION}"
        DESTINATION "${CMAKE_INSTALL_DATADIR}/modulefiles/statsreduce")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/configs" DESTINATION "${CMAKE_INSTALL_DATADIR}/statsreduce" PATTERN "*.in" EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/scripts/" DESTINATION "${CMAKE_INSTALL_DATADIR}/statsreduce/scripts"
        USE_SOURCE_PERMISSIONS FILES_MATCHING PATTERN "slurm-*")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" TYPE DOC)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md" TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The StatsReduce maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
