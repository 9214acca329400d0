"""What every layer needs: devices and hosts, buckets, progress, and safe output."""
