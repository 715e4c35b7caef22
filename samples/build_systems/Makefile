# Needs fermata on the PATH, and fermata.pc where pkg-config finds it.
CXXFLAGS += -std=c++17 $(shell pkg-config --cflags fermata)
LDLIBS += $(shell pkg-config --libs fermata)

SOURCES := countdown.cpp
LOWERED := $(SOURCES:.cpp=.fermata.cpp)

countdown: $(LOWERED:.cpp=.o)
	$(CXX) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(LOWERED): %.fermata.cpp: %.cpp
	fermata $< -o $@ --depfile $@.d --compiler "$(CXX)" -- $(CPPFLAGS) $(CXXFLAGS)

# A header that has been deleted counts as changed.
%.h: ;
%.hpp: ;

-include $(LOWERED:=.d)
