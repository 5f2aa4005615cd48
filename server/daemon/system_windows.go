package daemon

import (
	"net"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

func shortTempDir() string { return os.TempDir() }

// makePrivate gives the folder, and the sockets in it, an access list of this user alone.
func makePrivate(dir string) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	return windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT,
		windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil)
}

// peerProcess leaves the id to the hello, and other users to the folder's access list.
func peerProcess(*net.UnixConn) (int, error) { return 0, nil }

func startDetached(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
	return cmd.Start()
}

func inspect(pid int) (info process, running bool) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return info, false
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var basic windows.PROCESS_BASIC_INFORMATION
	size := uint32(unsafe.Sizeof(basic))
	err = windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), size, nil)
	// The id of a parent that has ended may since have gone to a younger process.
	if parent := int(basic.InheritedFromUniqueProcessId); startTime(parent) <= startTime(pid) {
		info.parent = parent
	}
	return info, err == nil && basic.ExitStatus == windows.STATUS_PENDING
}

func startTime(pid int) int64 {
	var created, other windows.Filetime
	if handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid)); err == nil {
		_ = windows.GetProcessTimes(handle, &created, &other, &other, &other)
		_ = windows.CloseHandle(handle)
	}
	return created.Nanoseconds()
}
