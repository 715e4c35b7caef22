// Kotlin's coroutines. Reads one line of `measure --list`, and prints records as `measure` does.
@file:OptIn(DelicateCoroutinesApi::class, ExperimentalCoroutinesApi::class)

import kotlin.coroutines.*
import kotlin.coroutines.intrinsics.*
import kotlinx.coroutines.*
import kotlinx.coroutines.channels.*
import kotlinx.coroutines.flow.*
import kotlinx.coroutines.selects.select
import kotlinx.coroutines.sync.*

// As in peer.hpp.
const val CHAIN_DEPTH = 8
const val PARKED_DEPTH = 5
const val CHILDREN_PER_TASK = 10
const val LAUNCH_BATCH = 100
const val CHANNEL_CAPACITY = 64
const val CONTENDING_JOBS = 4

@Volatile var mustWait = false
var countsBytes = false
var started = 0L
var bytes = 0L
var waiter: Continuation<Int>? = null

val oneThread = newFixedThreadPoolContext(1, "one")
val twoThreads = Dispatchers.Default.limitedParallelism(2)

fun bytesInUse(): Long {
    System.gc()
    return Runtime.getRuntime().run { totalMemory() - freeMemory() }
}

suspend fun waitRaw(): Int = suspendCoroutineUninterceptedOrReturn {
    waiter = it
    COROUTINE_SUSPENDED
}

suspend fun leaf(n: Int): Int = if (mustWait) waitRaw() else n

suspend fun fib(n: Int): Int = if (n < 2) leaf(n) else fib(n - 1) + fib(n - 2)

suspend fun chain(depth: Int): Int = (if (depth == 1) leaf(1) else chain(depth - 1)) + 1

fun drive(body: suspend () -> Long): Long {
    var checksum: Long? = null
    body.startCoroutine(Continuation(EmptyCoroutineContext) { checksum = it.getOrThrow() })
    while (checksum == null) waiter!!.resume(1)
    return checksum
}

// Calls `step` that often, and adds up what it gives.
inline fun sumOf(rounds: Int, step: () -> Int): Long {
    var sum = 0L
    repeat(rounds) { sum += step() }
    return sum
}

inline fun inJob(crossinline step: suspend CoroutineScope.() -> Int): (Int) -> Long =
    { rounds -> runBlocking { sumOf(rounds) { step() } } }

fun generator(end: Int): Long {
    var sum = 0L
    for (number in iterator { repeat(end) { yield(it) } }) sum += number
    return sum
}

fun flows(end: Int) = drive {
    var sum = 0L
    flow { repeat(end) { emit(it) } }.map { it * 3 }.filter { it % 2 == 0 }.collect { sum += it }
    sum
}

fun launches(jobs: Int): Long {
    var count = 0L
    runBlocking {
        for (job in 1..jobs) {
            launch { count++ }
            if (job % LAUNCH_BATCH == 0) yield()
        }
    }
    return count
}

suspend fun CoroutineScope.tree(leaves: Int): Long {
    if (leaves == 1) return 1
    return 1 + Array(CHILDREN_PER_TASK) { async { tree(leaves / CHILDREN_PER_TASK) } }
        .sumOf { it.await() }
}

fun roundTrips(rounds: Int, selects: Boolean) = runBlocking {
    val (there, back, silent) = List(3) { Channel<Int>() }
    launch { for (number in there) back.send(number) }
    sumOf(rounds) {
        there.send(1)
        if (!selects) back.receive() else select {
            silent.onReceive { it }
            back.onReceive { it }
        }
    }.also { there.close() }
}

fun buffered(elements: Int, context: CoroutineContext) = runBlocking(context) {
    var sum = 0L
    for (number in produce(capacity = CHANNEL_CAPACITY) { repeat(elements) { send(1) } }) {
        sum += number
    }
    sum
}

fun locks(rounds: Int, context: CoroutineContext, jobs: Int): Long {
    val mutex = Mutex()
    var count = 0L
    runBlocking(context) {
        repeat(jobs) { launch { repeat(rounds / jobs) { mutex.withLock { count++ } } } }
    }
    return count
}

suspend fun park(depth: Int): Int = if (depth > 1) park(depth - 1) + 1 else awaitCancellation()

// Starts the jobs, calls `allWait` once they all do, and cancels them.
inline fun cancelAll(
    jobs: Int,
    crossinline wait: suspend (Long) -> Unit,
    crossinline allWait: () -> Unit,
): Long {
    var count = 0L
    runBlocking {
        repeat(jobs) { launch { wait(++count) } }
        yield()
        allWait()
        coroutineContext.cancelChildren(CancellationException())
    }
    return count
}

fun parked(jobs: Int) = cancelAll(jobs, { park(PARKED_DEPTH) }) {
    if (countsBytes) bytes += bytesInUse()
    started = System.nanoTime()
}

val functions = mapOf<String, (Int) -> Long>(
    "fib" to { n -> drive { fib(n).toLong() } },
    "chain" to { n -> drive { sumOf(n) { chain(CHAIN_DEPTH) } } },
    "resume_raw" to { n -> drive { sumOf(n) { waitRaw() } } },
    "resume_checked" to { n -> drive { sumOf(n) { suspendCoroutine { waiter = it } } } },
    "generator" to ::generator,
    "generator_far" to ::generator,
    "flow" to ::flows,
    "flow_far" to ::flows,
    "flow_erased" to ::flows,
    "yield" to inJob { yield(); 1 },
    "launch" to ::launches,
    "async" to inJob { async { 1 }.await() },
    "scope" to inJob { coroutineScope { 1 } },
    "timeout" to inJob { withTimeout(3_600_000) { 1 } },
    "parallel" to inJob {
        coroutineScope {
            val one = async { 1 }
            val zero = async { 0 }
            one.await() + zero.await()
        }
    },
    "cancellable" to inJob {
        suspendCancellableCoroutine {
            it.invokeOnCancellation {}
            it.resume(1)
        }
    },
    "tree_async" to { n -> runBlocking { tree(n) } },
    "tree_async_1" to { n -> runBlocking(oneThread) { tree(n) } },
    "tree_async_2" to { n -> runBlocking(twoThreads) { tree(n) } },
    "round_trip" to { n -> roundTrips(n, selects = false) },
    "select" to { n -> roundTrips(n, selects = true) },
    "buffered" to { n -> buffered(n, EmptyCoroutineContext) },
    "buffered_2" to { n -> buffered(n, twoThreads) },
    "mutex" to { n -> locks(n, EmptyCoroutineContext, 1) },
    "mutex_2" to { n -> locks(n, twoThreads, CONTENDING_JOBS) },
    "hop" to inJob { withContext(oneThread) { 1 } },
    "parked" to ::parked,
    "timers" to { n -> cancelAll(n, { delay(1000 * (1000 + it * 7919 % 1000)) }) {} },
)

fun main() {
    val fields = readln().split(" ")
    val (name, called, size, waits, inBytes) = fields
    val function = functions[called] ?: return
    mustWait = waits == "1"
    countsBytes = inBytes == "1"
    // The compiler needs about a second to reach its best.
    val warm = System.nanoTime() + 1_000_000_000
    var left = fields.last().toInt()
    while (left-- > 0 || (!countsBytes && System.nanoTime() < warm)) {
        if (countsBytes) bytes = -bytesInUse()
        started = System.nanoTime()
        val checksum = function(size.toInt())
        val figure = if (countsBytes) bytes else System.nanoTime() - started
        println("$name\tKotlin\t$figure\t$checksum")
    }
}
