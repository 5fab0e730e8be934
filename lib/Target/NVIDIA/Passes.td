include "Base.td"

def Group : PassGroup<"nvidia">;
