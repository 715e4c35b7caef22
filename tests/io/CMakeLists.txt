find_package(GTest REQUIRED)
find_package(OpenSSL REQUIRED)

# The files are compiled as one, since each would spend most of its time on Asio and the runtime.
foreach(sanitizer IN ITEMS address thread)
  add_runtime_test(io_${sanitizer}_tests SOURCES io_test.cpp PREFIX io.${sanitizer}.
    FLAGS -O0 -g1 -fsanitize=${sanitizer})
  target_link_libraries(io_${sanitizer}_tests PRIVATE OpenSSL::SSL)
endforeach()
