// Runs a ManualLoop in a FreeRTOS task that sleeps while no coroutine can continue.
#pragma once

#include <fermata/continuation.hpp>

#include <FreeRTOS.h>
#include <task.h>

static_assert(sizeof(TickType_t) == sizeof(fermata::Ticks), "the loop needs a clock of 32 bits");

using RtosLoop = fermata::ManualLoopAt<configTICK_RATE_HZ>;  // its clock is xTaskGetTickCount

// The task calls this in an endless loop. A notification stays pending until it is taken, so one
// that comes after `idle_time` has looked ends the sleep at once.
inline void poll_and_sleep(RtosLoop& loop) {
  loop.poll();
  const fermata::Ticks idle_time = loop.idle_time();
  if (idle_time == 0) {
    taskYIELD();
    return;
  }
  ulTaskNotifyTake(pdTRUE, idle_time == RtosLoop::forever ? portMAX_DELAY : idle_time);
}

// An interrupt calls this after it has signalled, sent, received or resumed. Another task calls
// xTaskNotifyGive.
inline void notify_from_interrupt(TaskHandle_t loop_task) {
  BaseType_t has_higher_priority = pdFALSE;
  vTaskNotifyGiveFromISR(loop_task, &has_higher_priority);
  portYIELD_FROM_ISR(has_higher_priority);
}
