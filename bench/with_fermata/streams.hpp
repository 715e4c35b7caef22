// The streams that elsewhere.cpp defines.
#pragma once

#include <fermata/fermata.hpp>

namespace bench::with_fermata {

fermata::Sequence<int> far_sequence(int end);
fermata::Flow<int> far_flow(int end);
fermata::Flow<int> far_tripled(const fermata::Flow<int>& numbers);
fermata::Flow<int> far_evens(const fermata::Flow<int>& numbers);

}  // namespace bench::with_fermata
