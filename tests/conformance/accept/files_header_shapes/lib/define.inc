[[suspend]] int NAME() { return probe::value(NUMBER) + __LINE__; }
#undef NAME
#undef NUMBER
