package terminal

import (
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// family is a job object. Windows ends its processes when its last handle closes, as at the death of this process.
type family = *job

type job struct {
	mu     sync.Mutex
	handle windows.Handle // 0 once released
}

func (j *job) survives() bool { return j.hasMembers() }

func (j *job) hasMembers() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	var accounting struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		_      [4]int64
		_, _   uint32
		active uint32
		_      uint32
	}
	return j.handle != 0 && windows.QueryInformationJobObject(j.handle, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil) == nil && accounting.active > 0
}

// end always forces: a process without a console cannot be asked.
func (j *job) end(bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	_ = windows.TerminateJobObject(j.handle, 1)
}

// straysOf returns nothing, since no process leaves its job.
func straysOf(*job, string) []family { return nil }

// keeper starts families.
type keeper struct{}

func (k *keeper) start(cmd *exec.Cmd, _ string) (family, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	j := &job{handle: handle}
	// Suspended, so that it starts nothing before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	if err = cmd.Start(); err == nil {
		if err = j.adopt(cmd.Process.Pid); err == nil {
			return j, nil
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	k.release(j)
	return nil, err
}

// adopt puts a suspended process in the job and lets it run.
func (j *job) adopt(pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(j.handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	process, err := windows.OpenProcess(access, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(j.handle, process); err != nil {
		return err
	}
	resume := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
	if status, _, _ := resume.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (*keeper) release(j family) {
	j.mu.Lock()
	defer j.mu.Unlock()
	_ = windows.CloseHandle(j.handle)
	j.handle = 0
}

func (*keeper) close() {}

// EnvironmentOf returns nothing: Windows has no call that reads another process's environment.
func EnvironmentOf(int) []string { return nil }

// size is asked only of a family in the sandbox, which Windows lacks.
func (family) size() int { return 0 }
