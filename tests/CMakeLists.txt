file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src"
                           "$<TARGET_PROPERTY:base,INTERFACE_INCLUDE_DIRECTORIES>")
target_compile_definitions(test_support PUBLIC "$<TARGET_PROPERTY:base,INTERFACE_COMPILE_DEFINITIONS>")
get_property(libraries GLOBAL PROPERTY layer_libraries)
list(FILTER libraries EXCLUDE REGEX "mpi|MPI")
target_link_libraries(test_support PUBLIC statsreduce_core ${libraries})

# Without libFuzzer the targets are still compiled, so that they are linted and cannot rot.
foreach(target scanner sketch_file query)
  if(STATSREDUCE_FUZZ)
    add_executable(${target}_fuzz fuzz/${target}_fuzz.cpp)
    target_link_options(${target}_fuzz PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target}_fuzz OBJECT fuzz/${target}_fuzz.cpp)
  endif()
  target_link_libraries(${target}_fuzz PRIVATE test_support)
endforeach()

if(STATSREDUCE_FUZZ)
  return()
endif()

find_package(GTest REQUIRED)
find_package(LibXml2 REQUIRED)
include(GoogleTest)
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE test_support GTest::gtest_main LibXml2::LibXml2)
target_compile_definitions(unit_tests PRIVATE STATSREDUCE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

# The studies run in full by hand (docs/accuracy.md), and with few seeds here.
foreach(study accuracy windows sites)
  add_executable(${study} bench/${study}.cpp)
  target_link_libraries(${study} PRIVATE test_support)
endforeach()
add_test(NAME Study.Accuracy COMMAND accuracy 30)
add_test(NAME Study.WindowBounds COMMAND windows bounds 30)
add_test(NAME Study.ManySites COMMAND sites 200)

# scripts/benchmark.py builds its own copy; this one is for the linter.
find_package(pugixml REQUIRED)
add_library(peers OBJECT bench/peers.cpp)
target_link_libraries(peers PRIVATE pugixml::pugixml)

# cli/test_tables.py gives it tables, and reads what it writes with other programs.
add_executable(write_table rows/write_table.cpp)
target_link_libraries(write_table PRIVATE rows base nlohmann_json::nlohmann_json)

add_executable(library_example "${PROJECT_SOURCE_DIR}/docs/example/main.cpp")
target_link_libraries(library_example PRIVATE statsreduce)

find_program(PYTEST NAMES pytest-3 pytest)
file(GLOB program_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file ${program_tests})
  get_filename_component(name "${file}" NAME_WE)
  add_test(NAME Program.${name} COMMAND "${PYTEST}" -q -rs -p no:cacheprovider "${file}")
  # Open MPI keeps memory to its end, so only the other tests look for leaks.
  set_tests_properties(Program.${name} PROPERTIES TIMEOUT 900
                       ENVIRONMENT "STATSREDUCE_BUILD=${PROJECT_BINARY_DIR};ASAN_OPTIONS=detect_leaks=0")
endforeach()
