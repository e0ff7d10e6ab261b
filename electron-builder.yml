appId: app.skep
artifactName: skep-${version}-${os}-${arch}.${ext}
icon: resources/icon.png
publish: null

files:
  - out/{desktop,node,preload,renderer}/**
  - proto/**
  - resources/**
  - skills/**
  - LICENSE
  # Never loaded, and more than half of all the files.
  - '!**/node_modules/**/*.{map,ts,cts,mts}'
  - '!**/node_modules/better-sqlite3/{deps,src}/**'

# The host runs as plain Node, with workers, child programs and native addons that need real files.
asar: false
# The addons use N-API, so the same builds work in Electron.
npmRebuild: false

electronFuses:
  # The host and every guard are this same executable, run as Node.
  runAsNode: true
  # Projects get Skep's SDK through NODE_OPTIONS, and this fuse also governs NODE_EXTRA_CA_CERTS.
  enableNodeOptionsEnvironmentVariable: true
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

# The older AppImage runtime needs libfuse2, which current systems lack, and its launcher entry always drops the sandbox.
toolsets:
  appimage: 1.0.3

linux:
  target: [AppImage, deb]
  category: Development
  executableName: skep-desktop
  maintainer: Skep
  synopsis: Hosts local AI agents
  syncDesktopName: true

deb:
  # electron-builder's own list leaves out ALSA and GBM, without which Electron does not start.
  depends:
    - libasound2t64 | libasound2
    - libgbm1
    - libgtk-3-0
    - libnotify4
    - libnss3
    - libsecret-1-0
    - libxss1
    - libxtst6
    - xdg-utils
  packageCategory: devel

mac:
  target: dmg
  category: public.app-category.developer-tools

win:
  target: nsis
