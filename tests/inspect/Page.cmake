# Opens the page of a file with over 200 functions in headless Chromium.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Commands.cmake")

# Sets `stdout` to the page after its scripts have run.
function(open_page)
  set(options --headless --disable-gpu --no-first-run --disable-background-networking
    --disable-component-update --disable-sync "--user-data-dir=${WORK_DIR}/profile")
  run(id -u)
  if(stdout STREQUAL "0\n")
    list(APPEND options --no-sandbox)
  endif()
  run(chromium ${options} ${ARGN} --dump-dom "file://${WORK_DIR}/page.html")
  string(REGEX MATCH "<title>[^<]*" title "${stdout}")
  set(stdout "${title}" PARENT_SCOPE)
endfunction()

function(test_selection_shows_in_every_pane)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/fixtures/shapes.cpp" source)
  foreach(number RANGE 199)
    string(APPEND source "[[suspend]] int last${number}() { return app::leaf() + ${number}; }\n")
  endforeach()
  file(WRITE "${WORK_DIR}/shapes.cpp" "${source}")
  run("${TOOL}" inspect shapes.cpp --format html -o page.html)
  file(READ "${WORK_DIR}/page.html" page)
  if(page MATCHES "(src|href)=|url\\(|@import")
    fail("The page loads something." "${CMAKE_MATCH_0}")
  endif()
  file(READ "${CMAKE_CURRENT_LIST_DIR}/fixtures/page_checks.js" checks)
  file(APPEND "${WORK_DIR}/page.html" "<script>{\n${checks}}</script>\n")

  open_page()
  string(JOIN "|" expected "<title>functions 211"
    "state: source 20 code 20 states 2 frame guard,label,n,early,resume"
    "arrow: source 22 code 22 states 3 frame label,n,early,resume"
    "line: source 19 code 19 states  frame guard"
    "slot: source 19 code 19 states 2 frame guard"
    "tab stops 4" "markup 0" "quoted true" "last 3" "background rgb(243, 244, 246)")
  expect_equal("${stdout}" "${expected}")
  open_page(--blink-settings=preferredColorScheme=0)
  expect_match("${stdout}" "background rgb\\(15, 19, 24\\)")
endfunction()

cmake_language(CALL ${TEST_FUNCTION})
