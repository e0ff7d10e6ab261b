appId: app.skep
artifactName: skep-${version}-${os}-${arch}.${ext}
icon: resources/icon.png
publish: null

files:
  - out/{desktop,node,preload,renderer}/**
  - proto/**
  - resources/**
  - skills/**

# The host runs as plain Node, with workers, child programs and native addons that need real files.
asar: false
# The addons use N-API, so the same builds work in Electron.
npmRebuild: false

electronFuses:
  # The host and every guard are this same executable, run as Node.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

linux:
  target: [AppImage, deb]
  category: Development
  executableName: skep-desktop
  maintainer: Skep

mac:
  target: dmg
  category: public.app-category.developer-tools

win:
  target: nsis
