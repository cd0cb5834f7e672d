package dev.sandwall.linux.socket;

import static dev.sandwall.linux.NativeLibrary.LIBC;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.linux.BackgroundCloser;
import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;
import dev.sandwall.linux.Scratch;
import dev.sandwall.linux.SyscallException;

/** An interface without a link layer, whose packets this process carries. It ends on close. */
public final class Tun implements AutoCloseable {
  // linux/if_tun.h. Without IFF_NO_PI each packet keeps its EtherType.
  private static final long TUNSETIFF = 0x400454ca;
  private static final int IFF_TUN = 1;
  private static final int IFNAMSIZ = 16;
  private static final NativeFunction IOCTL = LIBC.function("ioctl");

  private final Descriptor device;
  private final Memory buffer = new Memory(1 << 17);

  /** Creates it in the calling thread's network namespace. */
  public Tun(String name) {
    device = Descriptor.open("/dev/net/tun", Descriptor.O_RDWR | Descriptor.O_NONBLOCK);
    try (var scratch = new Scratch()) {
      Memory request = scratch.allocate(40);
      request.putBytes(0, name.getBytes(UTF_8));
      request.putInt(IFNAMSIZ, IFF_TUN);
      IOCTL.checked(device.number(), TUNSETIFF, request.address());
    } catch (SyscallException e) {
      device.close();
      throw e;
    }
  }

  /** Delivers to the peer what was sent through this interface, and says if there was any. */
  public boolean carryTo(Tun peer) {
    boolean any = false;
    for (byte[] packet = device.read(buffer); packet != null; packet = device.read(buffer)) {
      any = true;
      try {
        peer.device.write(packet);
      } catch (SyscallException e) {
        // EIO: the peer is down, and loses the packet as a cable would.
        if (e.errno() != Errno.EIO) {
          throw e;
        }
      }
    }
    return any;
  }

  public Descriptor descriptor() {
    return device;
  }

  @Override
  public void close() {
    BackgroundCloser.close(device);
  }
}
