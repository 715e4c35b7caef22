// Goroutines. Reads one line of `measure --list`, and prints records as `measure` does.
package main

import (
	"context"
	"fmt"
	"iter"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// As in peer.hpp.
const (
	parkedDepth     = 5
	childrenPerTask = 10
	launchBatch     = 100
	channelCapacity = 64
	contendingJobs  = 4
)

var (
	started     time.Time
	countsBytes bool
	bytes       int64
	cpuTime     int64 // replaces the wall's time if a workload sets it
)

func bytesInUse() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapInuse + stats.StackInuse)
}

// Calls step that often, and adds up what it gives.
func repeat(step func() int) func(int) int {
	return func(rounds int) (sum int) {
		for range rounds {
			sum += step()
		}
		return
	}
}

func generator(end int) (sum int) {
	next, stop := iter.Pull(func(yield func(int) bool) {
		for number := 0; number < end && yield(number); number++ {
		}
	})
	defer stop()
	for number, more := next(); more; number, more = next() {
		sum += number
	}
	return
}

func launches(jobs int) (count int) {
	var group sync.WaitGroup
	for job := 1; job <= jobs; job++ {
		group.Go(func() { count++ })
		if job%launchBatch == 0 {
			group.Wait()
		}
	}
	return
}

func await() int {
	result := make(chan int, 1)
	go func() { result <- 1 }()
	return <-result
}

func timeout() int {
	limited, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	if limited.Err() != nil {
		return 0
	}
	return 1
}

func parallelPair() int {
	var group sync.WaitGroup
	one, zero := 0, 1
	group.Go(func() { one = 1 })
	group.Go(func() { zero = 0 })
	group.Wait()
	return one + zero
}

func tree(leaves int) int {
	if leaves == 1 {
		return 1
	}
	var group sync.WaitGroup
	var counts [childrenPerTask]int
	for child := range counts {
		group.Go(func() { counts[child] = tree(leaves / childrenPerTask) })
	}
	group.Wait()
	sum := 1
	for _, count := range counts {
		sum += count
	}
	return sum
}

func roundTrips(selects bool) func(int) int {
	return func(rounds int) (sum int) {
		there, back, silent := make(chan int), make(chan int), make(chan int)
		defer close(there)
		go func() {
			for number := range there {
				back <- number
			}
		}()
		for range rounds {
			there <- 1
			if !selects {
				sum += <-back
				continue
			}
			select {
			case number := <-silent:
				sum += number
			case number := <-back:
				sum += number
			}
		}
		return
	}
}

func buffered(elements int) (sum int) {
	channel := make(chan int, channelCapacity)
	go func() {
		for range elements {
			channel <- 1
		}
		close(channel)
	}()
	for number := range channel {
		sum += number
	}
	return
}

func locks(jobs int) func(int) int {
	return func(rounds int) (count int) {
		var mutex sync.Mutex
		var group sync.WaitGroup
		for range jobs {
			group.Go(func() {
				for range rounds / jobs {
					mutex.Lock()
					count++
					mutex.Unlock()
				}
			})
		}
		group.Wait()
		return
	}
}

//go:noinline
func park(depth int, cancelled <-chan struct{}) int {
	if depth > 1 {
		return park(depth-1, cancelled) + 1
	}
	<-cancelled
	return 1
}

// Starts the jobs, calls allWait once they all do, and cancels them.
func cancelAll(jobs int, wait func(number int, cancelled <-chan struct{}), allWait func()) int {
	scope, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	count := 0
	for range jobs {
		group.Go(func() {
			count++
			wait(count, scope.Done())
		})
	}
	for count < jobs {
		runtime.Gosched()
	}
	allWait()
	cancel()
	group.Wait()
	return count
}

func parked(jobs int) int {
	wait := func(_ int, cancelled <-chan struct{}) { park(parkedDepth, cancelled) }
	return cancelAll(jobs, wait, func() {
		if countsBytes {
			bytes += bytesInUse()
		}
		started = time.Now()
	})
}

func timers(jobs int) int {
	return cancelAll(jobs, func(number int, cancelled <-chan struct{}) {
		timer := time.NewTimer(time.Duration(1000+number*7919%1000) * time.Second)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-cancelled:
		}
	}, func() {})
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func readProcessCPUTime() int64 {
	const clockProcessCPUTimeID = 2
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clockProcessCPUTimeID, uintptr(unsafe.Pointer(&now)), 0)
	return now.Nano()
}

// As exchange_messages in echo.hpp. The clients' sockets are unknown to Go's poller.
func exchangeMessages(messageCount int) (intactCount int) {
	const connectionCount, warmUpRoundCount = 64, 4
	type message [64]byte
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(err)
	defer listener.Close()
	var pendingCount atomic.Int32
	allReplied := make(chan struct{}, 1)
	serve := func(connection net.Conn) {
		defer connection.Close()
		var buffer message
		for {
			size, err := connection.Read(buffer[:])
			if err != nil {
				return
			}
			_, err = connection.Write(buffer[:size])
			check(err)
			if pendingCount.Add(-1) == 0 {
				allReplied <- struct{}{}
			}
		}
	}

	address := syscall.SockaddrInet4{Port: listener.Addr().(*net.TCPAddr).Port, Addr: [4]byte{127, 0, 0, 1}}
	var clients [connectionCount]int
	for index := range clients {
		client, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
		check(err)
		defer syscall.Close(client)
		check(syscall.SetsockoptLinger(client, syscall.SOL_SOCKET, syscall.SO_LINGER, &syscall.Linger{Onoff: 1}))
		check(syscall.Connect(client, &address))
		connection, err := listener.Accept()
		check(err)
		go serve(connection)
		clients[index] = client
	}

	for round := -warmUpRoundCount; round < messageCount/connectionCount; round++ {
		if round == 0 {
			cpuTime, intactCount = 0, 0
		}
		sent := message{'m', byte(round)}
		pendingCount.Store(connectionCount)
		for _, client := range clients {
			// A raw call keeps the scheduler from running the server before its turn.
			syscall.RawSyscall(syscall.SYS_WRITE, uintptr(client), uintptr(unsafe.Pointer(&sent)), uintptr(len(sent)))
		}
		cpuTime -= readProcessCPUTime()
		<-allReplied
		cpuTime += readProcessCPUTime()
		for _, client := range clients {
			var received message
			if _, _, err := syscall.Recvfrom(client, received[:], syscall.MSG_WAITALL); err == nil && received == sent {
				intactCount++
			}
		}
	}
	return
}

var functions = map[string]struct {
	threads int
	run     func(int) int
}{
	"generator_far": {1, generator},
	"yield":         {1, repeat(func() int { runtime.Gosched(); return 1 })},
	"launch":        {1, launches},
	"async":         {1, repeat(await)},
	"timeout":       {1, repeat(timeout)},
	"parallel":      {1, repeat(parallelPair)},
	"tree_async":    {1, tree},
	"tree_async_1":  {1, tree},
	"tree_async_2":  {2, tree},
	"round_trip":    {1, roundTrips(false)},
	"select":        {1, roundTrips(true)},
	"buffered":      {1, buffered},
	"buffered_2":    {2, buffered},
	"mutex":         {1, locks(1)},
	"mutex_2":       {2, locks(contendingJobs)},
	"parked":        {1, parked},
	"timers":        {1, timers},
	"echo":          {1, exchangeMessages},
}

func main() {
	var name, called string
	var size, repetitions int
	var waits bool
	if _, err := fmt.Scan(&name, &called, &size, &waits, &countsBytes, &repetitions); err != nil {
		panic(err)
	}
	function, exists := functions[called]
	if !exists {
		return
	}
	runtime.GOMAXPROCS(function.threads)
	for range repetitions {
		bytes = -bytesInUse()
		started = time.Now()
		checksum := function.run(size)
		figure := time.Since(started).Nanoseconds()
		if countsBytes {
			figure = bytes
		} else if cpuTime != 0 {
			figure = cpuTime
		}
		fmt.Printf("%s\tGo\t%d\t%d\n", name, figure, checksum)
	}
}
