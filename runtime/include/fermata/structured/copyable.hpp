// Whether copying a T compiles. std::is_copy_constructible says yes for any container.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

namespace fermata::detail {

template <class T, class = void>
struct IsCopyable : std::is_copy_constructible<T> {};

template <class T>
struct IsCopyable<T, std::enable_if_t<!std::is_same_v<typename T::value_type, T>>>
    : std::conjunction<std::is_copy_constructible<T>,
                       std::disjunction<std::is_trivially_copy_constructible<T>,
                                        std::is_nothrow_copy_constructible<T>,
                                        IsCopyable<std::remove_cv_t<typename T::value_type>>>> {};

template <class First, class Second>
struct IsCopyable<std::pair<First, Second>>
    : std::conjunction<IsCopyable<std::remove_cv_t<First>>, IsCopyable<Second>> {};

template <class... T>
struct IsCopyable<std::tuple<T...>> : std::conjunction<IsCopyable<T>...> {};

}  // namespace fermata::detail
